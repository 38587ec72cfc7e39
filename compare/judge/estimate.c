#include "compare/judge/estimate.h"

#include <math.h>
#include <stdlib.h>

#include "compare/judge/diff.h"
#include "compare/judge/look.h"

/* Growth is often zero or less, so a change in it is taken against at least this much. */
#define GROWTH_SCALE_BYTES (1024.0 * 1024)
#define ROUNDS_WORTH_NAMING 2000
/* The samples that pass wrongly are those that missed the tail, and they show about half of the
 * skewness that there is. */
#define SKEW_ALLOWANCE 2
/* A round is far out if it is this many times as far from the median as the best round is. */
#define FAR_OUT 3

enum {
    ROUNDS_TO_SHOW_SKEW = 8
};

/* The rounds that gave a figure for every arm. */
struct series {
    double *values[ARMS_MAX];
    double *work; /* scratch */
    size_t count;
};

static struct series series_create(const struct evidence *evidence)
{
    struct series series = {0};
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        series.values[arm] = arena_allocate(evidence->arena, evidence->count + 1, sizeof(double));
    series.work = arena_allocate(evidence->arena, evidence->count + 1, sizeof(double));
    return series;
}

static struct metric_arm series_describe(const struct series *series, size_t arm, bool is_log)
{
    size_t count = series->count;
    if (count == 0)
        return (struct metric_arm){NAN, NAN, NAN, NAN, NAN, false};
    const double *values = series->values[arm];
    double *sorted = series->work;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += is_log ? log(values[i]) : values[i];
        sorted[i] = values[i];
    }
    double median = median_sort(sorted, count);
    return (struct metric_arm){
        .value = is_log ? exp(sum / (double)count) : sum / (double)count,
        .min = sorted[0],
        .median = median,
        .max = sorted[count - 1],
        .spread = median > 0 ? (sorted[count - 1 - count / 10] - sorted[count / 10]) / median : NAN,
    };
}

struct metric_arm estimate_describe(const struct evidence *evidence, double *values, size_t count,
                                    bool is_log)
{
    struct series series = {.work = arena_allocate(evidence->arena, count + 1, sizeof(double)),
                            .count = count};
    series.values[0] = values;
    return series_describe(&series, 0, is_log);
}

double estimate_scale(enum metric metric, double baseline)
{
    if (metric == METRIC_ERROR_RATE)
        return 1;
    return metric == METRIC_MEMORY_GROWTH ? fmax(baseline, GROWTH_SCALE_BYTES) : baseline;
}

double estimate_floor(enum metric metric, double change)
{
    return change < -1 && metric != METRIC_MEMORY_GROWTH ? -1 : change;
}

/* Leaves the differences in `work`. */
static struct mean series_differences(const struct series *series, bool is_log, double scale)
{
    for (size_t i = 0; i < series->count; i++) {
        double baseline = series->values[ARM_BASELINE][i];
        double candidate = series->values[ARM_CANDIDATE][i];
        series->work[i] = is_log ? log(candidate / baseline) : (candidate - baseline) / scale;
    }
    return mean_of(series->work, series->count);
}

struct estimate estimate_metric(const struct evidence *evidence, enum metric metric)
{
    if (evidence->source->diff.is_unpaired)
        return diff_estimate(evidence, metric);
    bool is_paired = evidence->source->arm_count > 1;
    size_t arm_count = is_paired ? ARMS_MAX : 1;
    struct series series = series_create(evidence);
    struct estimate estimate = {.is_log = is_paired && metric != METRIC_MEMORY_GROWTH};
    bool is_bound[ARMS_MAX] = {0};
    double resolutions[ARMS_MAX] = {0};
    for (size_t i = 0; i < evidence->count; i++) {
        struct reading readings[ARMS_MAX] = {0};
        for (size_t arm = 0; arm < arm_count; arm++)
            readings[arm] = evidence_read(evidence, i, arm, metric);
        estimate.has_lost_rounds |=
            !isnan(readings[ARM_BASELINE].value) && readings[ARM_CANDIDATE].is_lost;
        if (isnan(readings[ARM_BASELINE].value) || isnan(readings[ARM_CANDIDATE].value))
            continue;
        for (size_t arm = 0; arm < arm_count; arm++) {
            series.values[arm][series.count] = readings[arm].value;
            resolutions[arm] += readings[arm].resolution;
            is_bound[arm] |= readings[arm].is_among_timeouts;
            /* A zero has no logarithm, and its round may not be dropped. */
            estimate.is_log &= readings[arm].value > 0;
        }
        series.count++;
    }
    estimate.arms[ARM_CANDIDATE] = (struct metric_arm){NAN, NAN, NAN, NAN, NAN, false};
    for (size_t arm = 0; arm < arm_count; arm++) {
        estimate.arms[arm] = series_describe(&series, arm, estimate.is_log);
        estimate.arms[arm].is_lower_bound = is_bound[arm];
    }

    double scale = estimate_scale(metric, estimate.arms[ARM_BASELINE].value);
    estimate.scale = scale;
    estimate.mean = (struct mean){NAN, NAN, series.count};
    if (!is_paired || series.count == 0 || scale <= 0)
        return estimate;
    estimate.mean = series_differences(&series, estimate.is_log, scale);
    estimate.differences = series.work;
    for (size_t arm = 0; arm < arm_count; arm++)
        estimate.resolution += resolutions[arm] / (double)series.count /
                               (estimate.is_log ? estimate.arms[arm].value : scale);
    return estimate;
}

static struct outcomes round_outcomes(const struct evidence *evidence, size_t index, size_t arm,
                                      enum phase only)
{
    struct outcomes outcomes = {0};
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        const struct sample *sample = evidence_sample(evidence, index, arm, phase);
        if (sample && (only == PHASE_COUNT || only == phase))
            outcomes_merge(&outcomes, &sample->counts.outcomes);
    }
    return outcomes;
}

struct estimate estimate_errors(const struct evidence *evidence, enum phase phase)
{
    if (evidence->source->diff.is_unpaired) /* a run has one phase */
        return diff_estimate(evidence, METRIC_ERROR_RATE);
    struct series series = series_create(evidence);
    struct estimate estimate = {0};
    double requests[ARMS_MAX] = {0};
    for (size_t i = 0; i < evidence->count; i++) {
        bool is_paired = true;
        for (size_t arm = 0; arm < ARMS_MAX; arm++) {
            struct outcomes outcomes = round_outcomes(evidence, i, arm, phase);
            double rate = outcomes_error_rate(&outcomes);
            series.values[arm][series.count] = rate;
            requests[arm] += (double)(outcomes.ok + outcomes_failed(&outcomes));
            estimate.has_errors |= rate > 0;
            is_paired &= !isnan(rate);
        }
        series.count += is_paired;
    }
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        estimate.arms[arm] = series_describe(&series, arm, false);
    estimate.mean = series_differences(&series, false, 1);
    estimate.differences = series.work;
    estimate.requests = fmin(requests[ARM_BASELINE], requests[ARM_CANDIDATE]);
    return estimate;
}

/* The part of an error rate's reach that keeps "no error seen" from meaning "none possible". */
static double rare_event_reach(const struct estimate *estimate, double alpha)
{
    return estimate->requests > 0 ? -log(alpha) / estimate->requests : 0;
}

/* `extra` is added to the reach of the t interval. */
static double estimate_end(const struct estimate *estimate, double direction, double alpha,
                           double extra)
{
    double reach = fmax(mean_reach(estimate->mean, alpha) + extra, estimate->resolution) +
                   rare_event_reach(estimate, alpha) + estimate->drift;
    double end = estimate->mean.value + direction * reach;
    return estimate->is_log ? expm1(end) : end;
}

/* A t interval is too short on the side of a long tail. This is how much, on the worse side. */
static double skew_reach(const struct estimate *estimate, double worse, double alpha)
{
    if (!estimate->differences || estimate->mean.count < ROUNDS_TO_SHOW_SKEW)
        return 0;
    double skewness = worse * skewness_of(estimate->differences, estimate->mean.count);
    return mean_skew_reach(estimate->mean, SKEW_ALLOWANCE * fmax(skewness, 0), alpha);
}

/* The estimate as if no round were far out on the worse side. Counts those that are. */
static struct estimate far_rounds_pull_in(const struct estimate *estimate, double worse,
                                          double edge, size_t *far_rounds)
{
    struct estimate pulled = *estimate;
    size_t count = estimate->mean.count;
    if (!estimate->differences || count <= ROUNDS_MIN)
        return pulled;
    double *worsenings = memory_allocate(count, sizeof *worsenings);
    for (size_t i = 0; i < count; i++)
        worsenings[i] = worse * estimate->differences[i];
    double median = median_sort(worsenings, count);
    double fence = median + FAR_OUT * (median - worsenings[0]);
    for (size_t i = 0; i < count; i++) {
        *far_rounds += count >= ROUNDS_TO_SHOW_SKEW && worsenings[i] > fmax(fence, worse * edge);
        worsenings[i] = worse * fmin(worsenings[i], fence);
    }
    pulled.mean = mean_of(worsenings, count);
    free(worsenings);
    return pulled;
}

/* If mean and spread stay as they are: the first count of rounds, in steps of a tenth or so, at
 * which the interval would clear `edge`. `worse` is the sign of a change for the worse. */
static uint32_t rounds_needed(const struct estimate *estimate, double edge, double worse,
                              struct alphas alphas)
{
    double distance = edge - estimate->mean.value;
    double alpha = distance * worse > 0 ? alphas.pass : alphas.regression;
    double skew = distance * worse > 0 ? skew_reach(estimate, worse, alpha) : 0;
    size_t count = estimate->mean.count;
    for (size_t rounds = count + 1; rounds <= ROUNDS_WORTH_NAMING; rounds += 1 + rounds / 10) {
        double shrink = (double)count / (double)rounds;
        struct mean later = {0, estimate->mean.error * sqrt(shrink), rounds};
        double reach = fmax(mean_reach(later, alpha) + skew * shrink, estimate->resolution) +
                       rare_event_reach(estimate, alpha) * shrink;
        if (reach < fabs(distance))
            return (uint32_t)rounds;
    }
    return 0;
}

void estimate_judge(const struct estimate *estimate, enum metric metric, double margin,
                    struct alphas alphas, struct metric_judgement *judged)
{
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        judged->arms[arm] = estimate->arms[arm];
    judged->rounds = estimate->mean.count;
    judged->scale = estimate->scale;
    judged->change = estimate->is_log ? expm1(estimate->mean.value) : estimate->mean.value;
    judged->verdict = METRIC_INCONCLUSIVE;
    judged->rounds_needed = 0;
    judged->far_rounds = 0;
    if (isnan(estimate->drift)) {
        judged->gap = GAP_NO_DRIFT;
        return;
    }
    if ((estimate->mean.count < ROUNDS_MIN && !estimate->is_unpaired) || isnan(judged->change)) {
        judged->gap = GAP_FEW_ROUNDS;
        return;
    }

    double worse = metric_info(metric)->more_is_better ? -1 : 1;
    double edge = estimate->is_log ? log1p(margin * worse) : margin * worse;
    double worst = estimate_end(estimate, worse, alphas.pass, 0);
    double best = estimate_end(estimate, -worse, alphas.regression, 0);

    /* The shape of the rounds moves an end only where it would decide. */
    double skewed =
        estimate_end(estimate, worse, alphas.pass, skew_reach(estimate, worse, alphas.pass));
    if (judged->is_gated && worst * worse <= margin && skewed * worse > margin)
        worst = skewed;
    /* A very bad round widens the interval, which must not hide what all the others show. */
    struct estimate pulled = far_rounds_pull_in(estimate, worse, edge, &judged->far_rounds);
    double pulled_best = estimate_end(&pulled, -worse, alphas.regression, 0);
    if (best * worse <= margin && pulled_best * worse > margin)
        best = pulled_best;

    judged->low = estimate_floor(metric, fmin(worst, best));
    judged->high = fmax(worst, best);
    if (best * worse > margin)
        judged->verdict = METRIC_REGRESSION;
    else if (worst * worse < -margin)
        judged->verdict = METRIC_IMPROVEMENT;
    else if (worst * worse <= margin)
        judged->verdict = METRIC_WITHIN_MARGIN;
    else if (judged->is_gated && !estimate->is_unpaired)
        judged->rounds_needed = rounds_needed(estimate, edge, worse, alphas);
}

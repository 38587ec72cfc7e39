#include "compare/judge/interval.h"

#include <math.h>
#include <stdlib.h>

#include "compare/judge/look.h"

#define ROUNDS_WORTH_NAMING 2000
/* The samples that pass wrongly are those that missed the tail, and they show about half of the
 * skewness that there is. */
#define SKEW_ALLOWANCE 2
/* A round is far out if it is this many times as far from the median as the best round is. */
#define FAR_OUT 3

enum {
    ROUNDS_TO_SHOW_SKEW = 8
};

/* A reach is the distance from an estimate to one end of its interval. */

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

void interval_judge(const struct estimate *estimate, enum metric metric, double margin,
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

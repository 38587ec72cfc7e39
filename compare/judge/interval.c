#include "compare/judge/interval.h"

#include <math.h>
#include <stdlib.h>

#include "compare/judge/look.h"

#define ROUNDS_WORTH_NAMING 2000
/* The chance that one gate is still open after the rounds that are said to settle it. */
#define STILL_OPEN 0.15
/* The samples that pass wrongly are those that missed the tail, and they show about half of the
 * skewness that there is. */
#define SKEW_ALLOWANCE 2
/* A round is far out if it is this many times as far from the median as the best round is. */
#define FAR_OUT 3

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
    if (!estimate->differences || estimate->mean.count < ROUNDS_FOR_SHAPE)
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
        *far_rounds += count >= ROUNDS_FOR_SHAPE && worsenings[i] > fmax(fence, worse * edge);
        worsenings[i] = worse * fmin(worsenings[i], fence);
    }
    pulled.mean = mean_of(worsenings, count);
    free(worsenings);
    return pulled;
}

/* How far the mean of `rounds` rounds has to be from an edge to decide, if their spread is that of
 * `mean` and their skew adds `skew` to its reach. */
static double reach_after(const struct estimate *estimate, struct mean mean, double skew,
                          double alpha, size_t rounds)
{
    double shrink = (double)mean.count / (double)rounds;
    struct mean later = {0, mean.error * sqrt(shrink), rounds};
    return fmax(mean_reach(later, alpha) + skew * shrink, estimate->resolution) +
           rare_event_reach(estimate, alpha) * shrink;
}

/* Whether a new comparison of that many rounds, with one look, is unlikely to end too near the edge
 * to decide. Its mean will be off from this one's by the errors of both. `room` is how far this one
 * is on the better side of the edge. */
static bool rounds_settle(const struct estimate *estimate, double room, double worse,
                          struct alphas alphas, size_t rounds)
{
    struct mean mean = estimate->mean;
    /* What stored results of this method say: it takes the mean and the spread to be exact. */
    if (alphas.method == METHOD_FOUR_LOOKS)
        return fabs(room) > reach_after(estimate, mean,
                                        room > 0 ? skew_reach(estimate, worse, alphas.pass) : 0,
                                        room > 0 ? alphas.pass : alphas.regression, rounds);
    /* A few rounds that happen to agree must not promise too much. */
    mean.error *= student_critical(STILL_OPEN, (double)mean.count - 1) /
                  student_critical(STILL_OPEN, ROUNDS_WORTH_NAMING);
    double pass = alphas.pass / alphas.weight;
    double to_pass = reach_after(estimate, mean, skew_reach(estimate, worse, pass), pass, rounds);
    double to_regress = reach_after(estimate, mean, 0, alphas.regression / alphas.weight, rounds);
    double scale = mean.error * sqrt(2 + 2 * (double)mean.count / (double)rounds);
    double open = (erf((room + to_regress) / scale) - erf((room - to_pass) / scale)) / 2;
    return rounds >= ROUNDS_TO_PASS && open <= STILL_OPEN;
}

/* The first such count, in steps of a tenth or so; or 0. `worse` is the sign of a change for the
 * worse. */
static uint32_t rounds_needed(const struct estimate *estimate, double edge, double worse,
                              struct alphas alphas)
{
    for (size_t rounds = estimate->mean.count + 1; rounds <= ROUNDS_WORTH_NAMING;
         rounds += 1 + rounds / 10)
        if (rounds_settle(estimate, (edge - estimate->mean.value) * worse, worse, alphas, rounds))
            return (uint32_t)rounds;
    return 0;
}

void interval_judge(const struct estimate *estimate, double margin, struct alphas alphas,
                    struct metric_judgement *judged)
{
    enum metric metric = judged->metric;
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
    judged->least_margin = skewed * worse;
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
    else if (alphas.weight > 0 && !estimate->is_unpaired)
        judged->rounds_needed = rounds_needed(estimate, edge, worse, alphas);
}

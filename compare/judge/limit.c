#include "compare/judge/limit.h"

#include <math.h>

bool limits_need_latency(const struct rules *rules)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_info(metric)->quantile > 0 &&
            (rules->limits[metric].has_min || rules->limits[metric].has_max))
            return true;
    return false;
}

static double worst_error_rate(const struct evidence *credited, size_t arm)
{
    struct evidence all = evidence_with_unfinished(credited);
    double worst = NAN;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        struct outcomes outcomes = {0};
        for (size_t i = 0; i < all.count; i++) {
            const struct sample *sample = evidence_sample(&all, i, arm, phase);
            if (sample)
                outcomes_merge(&outcomes, &sample->counts.outcomes);
        }
        worst = fmax(worst, outcomes_error_rate(&outcomes));
    }
    return worst;
}

static struct metric_arm figure_pool(const struct judgement *judgement,
                                     const struct evidence *evidence, size_t arm,
                                     enum metric metric)
{
    const struct arm_summary *summary = &judgement->arms[arm];
    struct metric_arm figure = judgement->metrics[metric].arms[arm];
    double quantile = metric_info(metric)->quantile;
    if (quantile > 0) {
        figure.value = distribution_quantile(&summary->latency, quantile);
        figure.is_lower_bound =
            quantile_is_among_timeouts(quantile, summary->latency.count, summary->latency_timeouts);
    } else if (metric == METRIC_THROUGHPUT) {
        figure.value = summary->throughput;
    } else if (metric == METRIC_ERROR_RATE) {
        figure.value = worst_error_rate(evidence, arm);
    } else if (metric == METRIC_CPU_PER_REQUEST) {
        figure.value = summary->cpu_per_request_ns;
    } else if (metric == METRIC_MEMORY_PEAK) {
        figure.value = summary->usage.memory_peak_bytes;
    }
    return figure;
}

static enum target limit_judge(const struct limit *limit, enum metric metric,
                               struct metric_arm figure)
{
    if (isnan(figure.value))
        return TARGET_NONE;
    if (limit->has_max && figure.value > limit->max)
        return TARGET_MISSED;
    bool is_below = limit->has_min && figure.value < limit->min;
    if (!figure.is_lower_bound || (!is_below && !limit->has_max))
        return is_below ? TARGET_MISSED : TARGET_MET;
    /* Timeouts are the server's doing and never pass; the driver's limit says nothing of it. */
    return metric == METRIC_THROUGHPUT ? TARGET_NONE : TARGET_MISSED;
}

void limits_judge(struct judgement *judgement, const struct evidence *evidence)
{
    size_t arm = evidence->source->arm_count - 1;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        struct metric_judgement *judged = &judgement->metrics[metric];
        struct metric_arm figure = figure_pool(judgement, evidence, arm, metric);
        if (judged->verdict == METRIC_MEASURED)
            judged->arms[arm] = figure;
        if (!judged->has_limit)
            continue;
        /* A closed loop asks little of a server that is down, so few requests fail there. */
        if (metric == METRIC_ERROR_RATE && judgement->failures[arm].down_share > figure.value)
            figure.value = judgement->failures[arm].down_share;
        judged->limit_value = figure.value;
        judged->limit_met = limit_judge(&evidence->source->rules.limits[metric], metric, figure);
        if (judged->limit_met == TARGET_NONE && !judged->gap) {
            judged->gap = GAP_DRIVER_BOUND;
            judged->reason = gap_explain(judged->gap);
        }
    }
}

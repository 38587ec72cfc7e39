#include "compare/judge/limit.h"

#include <math.h>

bool limits_need_latency(const struct rules *rules)
{
    for (size_t i = 0; i < rules_count(rules); i++) {
        struct metric_rule rule = rules_at(rules, i);
        if (metric_info(rule.metric)->is_latency && limit_is_set(&rule.limit))
            return true;
    }
    return false;
}

static double worst_error_rate(const struct evidence *credited, size_t arm)
{
    struct evidence all = evidence_with_unfinished(credited);
    double worst = NAN;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        struct outcomes outcomes = {0};
        for (size_t i = 0; i < all.count; i++) {
            struct outcomes own = evidence_outcomes(&all, i, arm, phase);
            outcomes_merge(&outcomes, &own);
        }
        worst = fmax(worst, outcomes_error_rate(&outcomes));
    }
    return worst;
}

static struct reading latency_pool(const struct arm_summary *summary,
                                   const struct evidence *evidence, size_t arm, enum metric metric)
{
    uint64_t timeouts = 0;
    for (size_t i = 0; i < evidence->count; i++)
        timeouts += evidence_outcomes(evidence, i, arm, evidence->cost_phase).errors[ERROR_TIMEOUT];
    return latency_read(summary_latency(summary, evidence->request), timeouts, metric);
}

static struct metric_arm figure_pool(const struct metric_judgement *judged,
                                     const struct arm_summary *summary,
                                     const struct evidence *evidence, size_t arm)
{
    enum metric metric = judged->metric;
    struct metric_arm figure = judged->arms[arm];
    if (metric_info(metric)->is_latency) {
        struct reading pooled = latency_pool(summary, evidence, arm, metric);
        figure.value = pooled.value;
        figure.is_lower_bound = pooled.is_among_timeouts;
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
    for (size_t i = 0; i < judgement->metric_count; i++) {
        struct metric_judgement *judged = &judgement->metrics[i];
        enum metric metric = judged->metric;
        struct evidence own = evidence_of(evidence, judged->request, judged->counter);
        struct metric_arm figure = figure_pool(judged, &judgement->arms[arm], &own, arm);
        if (judged->verdict == METRIC_MEASURED)
            judged->arms[arm] = figure;
        if (!judged->has_limit)
            continue;
        /* A closed loop asks little of a server that is down, so few requests fail there. */
        if (metric == METRIC_ERROR_RATE && judgement->failures[arm].down_share > figure.value)
            figure.value = judgement->failures[arm].down_share;
        judged->limit_value = figure.value;
        judged->limit_met = limit_judge(&judged->limit, metric, figure);
        if (judged->limit_met == TARGET_NONE && !judged->gap) {
            judged->gap = GAP_DRIVER_BOUND;
            judged->reason = gap_explain(judged->gap);
        }
    }
}

#include "compare/report/cells.h"

#include <math.h>
#include <stdio.h>

#include "compare/judge/evidence.h"
#include "compare/judge/figure.h"
#include "compare/report/sweep.h"

struct quantity cells_bounded_figure(enum metric metric, double value, bool is_lower_bound)
{
    struct quantity figure;
    snprintf(figure.text, sizeof figure.text, "%s%.28s", is_lower_bound ? ">=" : "",
             figure_value(metric, value).text);
    return figure;
}

struct quantity cells_arm_figure(const struct judgement *judgement, enum metric metric, size_t arm)
{
    const struct metric_arm *figures = &judgement->metrics[metric].arms[arm];
    return cells_bounded_figure(metric, figures->value, figures->is_lower_bound);
}

bool cells_show_metric(const struct metric_judgement *judged, enum metric metric)
{
    if (judged->is_gated || judged->has_limit || metric <= METRIC_CPU_PER_REQUEST)
        return true;
    bool has_moved = judged->verdict == METRIC_REGRESSION || judged->verdict == METRIC_IMPROVEMENT;
    if (has_moved && (metric == METRIC_MEMORY_GROWTH || metric == METRIC_STARTUP_TIME ||
                      metric == METRIC_STARTUP_CPU))
        return true;
    return !isnan(judged->arms[0].value) &&
           (metric == METRIC_LATENCY_P50 || metric == METRIC_LATENCY_P95 ||
            metric == METRIC_LATENCY_P99 || metric == METRIC_MEMORY_PEAK);
}

const char *cells_gate_word(const struct metric_judgement *judged)
{
    static const char *const words[] = {
        [METRIC_NOT_MEASURED] = "not measured", [METRIC_REGRESSION] = "regression",
        [METRIC_IMPROVEMENT] = "improvement",   [METRIC_WITHIN_MARGIN] = "within margin",
        [METRIC_INCONCLUSIVE] = "inconclusive", [METRIC_MEASURED] = "measured"};
    return judged->waiver.state == WAIVER_APPLIED ? "excepted" : words[judged->verdict];
}

/* Only a gate speaks of regressions; the rest is description. */
const char *cells_verdict_word(const struct metric_judgement *judged)
{
    if (judged->waiver.state == WAIVER_APPLIED || judged->verdict == METRIC_NOT_MEASURED)
        return cells_gate_word(judged);
    if (judged->verdict == METRIC_REGRESSION)
        return judged->is_gated ? "REGRESSION" : "(worse)";
    if (judged->is_gated)
        return cells_gate_word(judged);
    return judged->verdict == METRIC_IMPROVEMENT ? "(better)" : "";
}

const char *cells_case_word(const struct judgement *judgement)
{
    if (judgement->caution)
        return judgement->caution == CAUTION_MANY_ERRORS ? "errors" : "pass";
    bool is_excepted = judgement->verdict == VERDICT_PASS && sweep_needs_attention(judgement);
    return is_excepted ? "pass by exception" : verdict_name(judgement->verdict);
}

struct quantity cells_portion_quantile(const struct portion *portion, double quantile)
{
    bool is_bound = quantile_is_among_timeouts(quantile, portion->latency.count, portion->timeouts);
    return cells_bounded_figure(METRIC_LATENCY_P50,
                                distribution_quantile(&portion->latency, quantile), is_bound);
}

struct quantity cells_stage_rate(const struct portion *stage)
{
    struct quantity figure = figure_value(METRIC_THROUGHPUT, stage->to_rate);
    if (stage->from_rate != stage->to_rate)
        snprintf(figure.text, sizeof figure.text, "%.12s to %.14s",
                 units_number(stage->from_rate).text,
                 figure_value(METRIC_THROUGHPUT, stage->to_rate).text);
    return figure;
}

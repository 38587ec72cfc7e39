#include "compare/judge/judgement.h"

/* What a metric without a gate is described against. */
#define NOMINAL_MARGIN 0.05
#define NOMINAL_ERROR_MARGIN 0.001

const char *metric_verdict_name(enum metric_verdict verdict)
{
    static const char *const names[] = {
        [METRIC_NOT_MEASURED] = "not_measured", [METRIC_REGRESSION] = "regression",
        [METRIC_IMPROVEMENT] = "improvement",   [METRIC_WITHIN_MARGIN] = "within_margin",
        [METRIC_INCONCLUSIVE] = "inconclusive", [METRIC_MEASURED] = "measured"};
    return names[verdict];
}

double metric_margin(const struct rules *rules, enum metric metric)
{
    if (metric != METRIC_COUNTER && rules->gates[metric].origin != GATE_OFF)
        return rules->gates[metric].margin;
    return metric == METRIC_ERROR_RATE ? NOMINAL_ERROR_MARGIN : NOMINAL_MARGIN;
}

double metric_worst_change(const struct metric_judgement *judged)
{
    return metric_info(judged->metric)->more_is_better ? -judged->low : judged->high;
}

double metric_best_change(const struct metric_judgement *judged)
{
    return metric_info(judged->metric)->more_is_better ? -judged->high : judged->low;
}

bool metric_fails_gate(const struct metric_judgement *judged)
{
    return judged->target_met == TARGET_MISSED && judged->waiver.state < WAIVER_UNDECIDED;
}

bool metric_is_open(const struct metric_judgement *judged)
{
    if (judged->waiver.state >= WAIVER_UNDECIDED)
        return judged->waiver.state == WAIVER_UNDECIDED;
    return judged->is_gated && judged->verdict == METRIC_INCONCLUSIVE;
}

void judgement_free(struct judgement *judgement)
{
    arena_free(&judgement->arena);
}

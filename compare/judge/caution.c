#include "compare/judge/caution.h"

#include <math.h>

#include "compare/judge/parity.h"

#define MANY_ERRORS 0.01

static bool metric_is_much_worse(const struct judgement *judgement, enum metric metric)
{
    const struct metric_judgement *judged = &judgement->metrics[metric];
    double best = metric_info(metric)->more_is_better ? judged->high : judged->low;
    return judged->verdict == METRIC_REGRESSION && metric_worsening(metric, best) > MUCH_WORSE;
}

/* Metrics that tell the same news, with the best one to gate first. */
static const enum metric families[][7] = {
    {METRIC_LATENCY_P99, METRIC_LATENCY_P95, METRIC_LATENCY_P90, METRIC_LATENCY_P50,
     METRIC_LATENCY_P999, METRIC_LATENCY_MEAN, METRIC_LATENCY_MAX},
    {METRIC_CPU_PER_REQUEST, METRIC_CPU_TOTAL, METRIC_COUNT},
    {METRIC_MEMORY_PEAK, METRIC_MEMORY_GROWTH, METRIC_COUNT},
    {METRIC_STARTUP_TIME, METRIC_STARTUP_CPU, METRIC_COUNT},
    {METRIC_THROUGHPUT, METRIC_COUNT},
};

bool caution_names_metric(const struct judgement *judgement, enum metric metric)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        enum metric first = METRIC_COUNT;
        for (size_t j = 0; j < COUNT_OF(*families) && families[i][j] != METRIC_COUNT; j++)
            if (first == METRIC_COUNT && metric_is_much_worse(judgement, families[i][j]))
                first = families[i][j];
        if (first == metric)
            return !judgement->metrics[metric].is_gated;
    }
    return false;
}

bool caution_names_bodies(const struct judgement *judgement, const struct result_case *source,
                          struct text *out)
{
    return parity_bodies_differ(judgement->arms, source, MUCH_WORSE, out);
}

enum caution caution_find(const struct judgement *judgement, const struct evidence *evidence)
{
    if (judgement->verdict != VERDICT_PASS)
        return CAUTION_NONE;
    if (evidence->source->arm_count == 1) {
        double lost = fmax(judgement->arms[0].error_rate, judgement->failures[0].down_share);
        bool is_limited = evidence->source->rules.limits[METRIC_ERROR_RATE].has_max;
        return lost >= MANY_ERRORS && !is_limited ? CAUTION_MANY_ERRORS : CAUTION_NONE;
    }
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (caution_names_metric(judgement, metric))
            return CAUTION_LARGE_CHANGE;
    struct text words = {0};
    bool is_named = caution_names_bodies(judgement, evidence->source, &words) ||
                    aging_describe(&judgement->aging, &evidence->source->plan, &words);
    text_free(&words);
    return is_named || judgement->failures[ARM_CANDIDATE].stall_ns ? CAUTION_LARGE_CHANGE
                                                                   : CAUTION_NONE;
}

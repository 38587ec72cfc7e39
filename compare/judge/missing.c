#include "compare/judge/missing.h"

#include <math.h>
#include <string.h>

#include "compare/judge/look.h"

enum gap missing_arm_cpu(const struct arm_summary *summary)
{
    if (summary->is_wrong_process)
        return GAP_WRONG_PROCESS;
    return isnan(summary->cpu_per_request_ns) && summary->throughput > 0 ? GAP_NO_CPU : GAP_NONE;
}

const char *missing_cpu_explain(const struct judgement *judgement, const struct evidence *evidence,
                                size_t arm)
{
    enum gap gap = missing_arm_cpu(&judgement->arms[arm]);
    const char *cause = evidence->source->arms[arm].cpu_missing;
    return gap == GAP_NO_CPU && cause ? cause : gap_explain(gap);
}

static enum gap cpu_gap(const struct judgement *judgement, const struct evidence *evidence)
{
    const struct identity *arms = evidence->source->arms;
    for (size_t arm = 0; arm < evidence->source->arm_count; arm++) {
        if (missing_arm_cpu(&judgement->arms[arm]))
            return missing_arm_cpu(&judgement->arms[arm]);
        if (arms[arm].cpu_source && arms[0].cpu_source &&
            strcmp(arms[arm].cpu_source, arms[0].cpu_source) != 0)
            return GAP_UNLIKE_METERS;
    }
    return GAP_NONE;
}

enum gap missing_meter(const struct judgement *judgement, const struct evidence *evidence,
                       enum metric metric)
{
    for (size_t arm = 0; arm < evidence->source->arm_count &&
                         metric_info(metric)->source == METRIC_FROM_MEMORY_METER;
         arm++)
        if (judgement->arms[arm].is_wrong_process)
            return GAP_WRONG_PROCESS;
    return metric_info(metric)->source == METRIC_FROM_CPU_METER ? cpu_gap(judgement, evidence)
                                                                : GAP_NONE;
}

static enum gap figures_gap(const struct evidence *evidence, enum metric metric)
{
    if (evidence->source->diff.mismatch)
        return GAP_UNLIKE_RUNS;
    if (evidence->count == 0)
        return GAP_NO_ROUNDS;
    if (metric_info(metric)->source == METRIC_FROM_START)
        return GAP_NO_START;
    if (metric_info(metric)->source == METRIC_FROM_MEMORY_METER)
        return GAP_NO_MEMORY;
    if (metric_info(metric)->source == METRIC_FROM_PAGE)
        return GAP_NO_COUNTER;
    return metric == METRIC_ERROR_RATE ? GAP_NO_REQUESTS : GAP_NO_SUCCESSES;
}

enum gap missing_estimate(const struct evidence *evidence, enum metric metric,
                          const struct estimate *estimate)
{
    if (estimate->mean.count == 0)
        return figures_gap(evidence, metric);
    if (evidence->source->arm_count == 1)
        return GAP_NONE;
    if (metric == METRIC_THROUGHPUT && evidence->throughput_phase != PHASE_SATURATION)
        return GAP_FIXED_RATE;
    if (!estimate->is_unpaired && estimate->mean.count < ROUNDS_MIN &&
        estimate->mean.count < evidence->count)
        return GAP_FEW_FIGURES;
    return isnan(estimate->mean.value) ? GAP_ZERO_BASELINE : GAP_NONE;
}

#include "compare/judge/gates.h"

#include <math.h>
#include <string.h>

#include "compare/judge/estimate.h"
#include "compare/judge/look.h"
#include "compare/judge/strain.h"

#define ALPHA 0.05
/* What a metric without a gate is described against. */
#define NOMINAL_MARGIN 0.05
#define NOMINAL_ERROR_MARGIN 0.001

static bool metric_is_cpu(enum metric metric)
{
    return metric == METRIC_CPU_PER_REQUEST || metric == METRIC_CPU_TOTAL;
}

static bool metric_is_memory(enum metric metric)
{
    return metric_info(metric)->unit == UNIT_BYTES;
}

static bool metric_is_startup(enum metric metric)
{
    return metric == METRIC_STARTUP_TIME || metric == METRIC_STARTUP_CPU;
}

static bool metric_needs_equal_work(enum metric metric)
{
    return metric == METRIC_THROUGHPUT || metric_is_cpu(metric) ||
           metric_info(metric)->quantile > 0;
}

static double margin_of(const struct metric_judgement *judged, enum metric metric)
{
    if (judged->is_gated)
        return judged->margin;
    return metric == METRIC_ERROR_RATE ? NOMINAL_ERROR_MARGIN : NOMINAL_MARGIN;
}

static const char WRONG_PROCESS[] =
    "implausibly little CPU was seen, so another process must be doing the work";

const char *gates_cpu_missing(const struct judgement *judgement, const struct evidence *evidence,
                              size_t arm)
{
    const struct arm_summary *summary = &judgement->arms[arm];
    if (!isnan(summary->cpu_per_request_ns) || !(summary->throughput > 0))
        return NULL;
    if (!isnan(summary->usage.cpu_ns))
        return WRONG_PROCESS;
    const char *reason = evidence->source->arms[arm].cpu_missing;
    return reason ? reason : "the server's CPU time could not be read";
}

static const char *cpu_missing(const struct judgement *judgement, const struct evidence *evidence)
{
    const struct identity *arms = evidence->source->arms;
    for (size_t arm = 0; arm < evidence->source->arm_count; arm++) {
        const char *reason = gates_cpu_missing(judgement, evidence, arm);
        if (reason)
            return reason;
        if (arms[arm].cpu_source && arms[0].cpu_source &&
            strcmp(arms[arm].cpu_source, arms[0].cpu_source) != 0)
            return "the arms' CPU was read from different sources";
    }
    return NULL;
}

/* Why a metric has no figures, or NULL. */
static const char *figures_missing(const struct evidence *evidence, enum metric metric,
                                   const struct estimate *estimate)
{
    if (estimate->mean.count > 0)
        return NULL;
    if (evidence->source->diff.mismatch)
        return "the runs are not comparable";
    if (evidence->count == 0)
        return "no round was completed";
    if (metric_is_startup(metric))
        return "no start of a server was measured";
    if (metric_info(metric)->unit == UNIT_BYTES)
        return "the server's memory could not be read";
    return metric == METRIC_ERROR_RATE ? "no request was sent" : "no request succeeded";
}

/* Why figures that exist say nothing about a change, or NULL. */
static const char *change_missing(const struct judgement *judgement,
                                  const struct evidence *evidence, enum metric metric,
                                  const struct estimate *estimate)
{
    if (judgement->has_unequal_work && metric_needs_equal_work(metric))
        return "the error rates differ, so the arms did different work";
    if (metric == METRIC_THROUGHPUT && evidence->throughput_phase != PHASE_SATURATION)
        return "the fixed rate sets it; leave the rate out to compare throughput";
    if (!estimate->is_unpaired && estimate->mean.count < ROUNDS_MIN &&
        estimate->mean.count < evidence->count)
        return "too few rounds gave a figure";
    if (isnan(estimate->mean.value))
        return "the baseline's figure is zero";
    return NULL;
}

static const char *bound_reason(enum metric metric)
{
    return metric == METRIC_THROUGHPUT ? "the driver was the limit, so it is only a lower bound"
                                       : "it falls among timeouts, so it is only a lower bound";
}

/* Estimates a metric, and says in `judged->reason` if it cannot be judged. */
static struct estimate metric_prepare(struct judgement *judgement, const struct evidence *evidence,
                                      enum metric metric)
{
    struct metric_judgement *judged = &judgement->metrics[metric];
    size_t arm_count = evidence->source->arm_count;
    judged->reason = metric_is_cpu(metric) ? cpu_missing(judgement, evidence) : NULL;
    for (size_t arm = 0; arm < arm_count && metric_is_memory(metric); arm++)
        if (judgement->arms[arm].is_wrong_process)
            judged->reason = WRONG_PROCESS;
    if (judged->reason)
        return (struct estimate){0};

    struct estimate estimate = arm_count > 1 && metric == METRIC_ERROR_RATE
                                   ? estimate_errors(evidence, PHASE_COUNT)
                                   : estimate_metric(evidence, metric);
    for (size_t arm = 0; arm < arm_count; arm++) {
        if (metric == METRIC_THROUGHPUT)
            estimate.arms[arm].is_lower_bound = strain_driver_bound(evidence, arm);
        judged->arms[arm] = estimate.arms[arm];
    }
    judged->rounds = estimate.mean.count;
    judged->reason = figures_missing(evidence, metric, &estimate);
    if (judged->reason || arm_count == 1)
        return estimate;
    judged->reason = change_missing(judgement, evidence, metric, &estimate);
    if (!judged->reason && estimate.arms[0].is_lower_bound && estimate.arms[1].is_lower_bound)
        judged->reason = bound_reason(metric);
    return estimate;
}

static void metric_withhold(struct metric_judgement *judged, const char *reason)
{
    judged->verdict = METRIC_NOT_MEASURED;
    judged->reason = reason;
    judged->change = judged->low = judged->high = NAN;
    judged->rounds_needed = 0;
}

/* A lower bound can show that the other arm's figure is smaller, and nothing else. */
static void bounds_apply(struct metric_judgement *judged, enum metric metric)
{
    bool is_bound = judged->arms[0].is_lower_bound || judged->arms[1].is_lower_bound;
    bool can_worsen =
        judged->arms[ARM_BASELINE].is_lower_bound == metric_info(metric)->more_is_better;
    if (is_bound && judged->verdict != (can_worsen ? METRIC_REGRESSION : METRIC_IMPROVEMENT))
        metric_withhold(judged, bound_reason(metric));
}

static bool errors_are_graver(const struct metric_judgement *a, const struct metric_judgement *b)
{
    static const int gravity[] = {[METRIC_IMPROVEMENT] = 1,
                                  [METRIC_WITHIN_MARGIN] = 2,
                                  [METRIC_INCONCLUSIVE] = 3,
                                  [METRIC_REGRESSION] = 4};
    return a->verdict == b->verdict ? a->change > b->change
                                    : gravity[a->verdict] > gravity[b->verdict];
}

/* Each phase that saw errors is judged alone and the gravest stands, so that a clean phase cannot
 * dilute the other. With no errors, all requests count together. */
static void errors_judge(struct metric_judgement *judged, const struct evidence *evidence,
                         const struct estimate *overall, struct alphas alphas)
{
    static const char *const scopes[] = {"at saturation", "at equal load"};
    double margin = margin_of(judged, METRIC_ERROR_RATE);
    if (!overall->has_errors) {
        estimate_judge(overall, METRIC_ERROR_RATE, margin, alphas, judged);
        bool is_users = evidence->source->rules.gates[METRIC_ERROR_RATE].origin == GATE_USER;
        if (judged->verdict == METRIC_INCONCLUSIVE && !isnan(judged->low) && !is_users)
            metric_withhold(judged, "no errors, but too few requests to rule out a rise");
        return;
    }
    bool has_two_phases = evidence->throughput_phase != evidence->cost_phase;
    alphas.regression /= has_two_phases ? 2 : 1;
    const struct metric_judgement blank = *judged;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        struct estimate estimate = estimate_errors(evidence, phase);
        if (!estimate.has_errors)
            continue;
        struct metric_judgement in_phase = blank;
        estimate_judge(&estimate, METRIC_ERROR_RATE, margin, alphas, &in_phase);
        double apart = fabs(estimate.arms[1].value - overall->arms[1].value);
        if (has_two_phases && apart > overall->arms[1].value / 10)
            in_phase.scope = scopes[phase];
        if (errors_are_graver(&in_phase, judged))
            *judged = in_phase;
    }
}

static bool work_is_unequal(const struct judgement *judgement, const struct evidence *evidence)
{
    double margin = margin_of(&judgement->metrics[METRIC_ERROR_RATE], METRIC_ERROR_RATE);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        if (fabs(estimate_errors(evidence, phase).mean.value) > margin)
            return true;
    return false;
}

static void metric_judge(struct metric_judgement *judged, const struct evidence *evidence,
                         enum metric metric, const struct estimate *estimate, struct alphas gated)
{
    if (evidence->source->arm_count == 1) {
        judged->verdict = METRIC_MEASURED;
        return;
    }
    struct alphas alphas = judged->is_gated ? gated : (struct alphas){ALPHA / 2, ALPHA / 2};
    if (metric == METRIC_ERROR_RATE)
        errors_judge(judged, evidence, estimate, alphas);
    else
        estimate_judge(estimate, metric, margin_of(judged, metric), alphas, judged);
    bounds_apply(judged, metric);
    if (judged->is_gated && judged->verdict == METRIC_REGRESSION)
        judged->target_met = TARGET_MISSED;
    if (judged->is_gated &&
        (judged->verdict == METRIC_WITHIN_MARGIN || judged->verdict == METRIC_IMPROVEMENT))
        judged->target_met = TARGET_MET;
}

static struct metric_judgement metric_blank(const struct result_case *source, enum metric metric)
{
    const struct gate *gate = &source->rules.gates[metric];
    const struct limit *limit = &source->rules.limits[metric];
    const struct metric_arm unknown = {NAN, NAN, NAN, NAN, NAN, false};
    bool is_gated = source->arm_count > 1 && gate->origin != GATE_OFF;
    return (struct metric_judgement){
        .arms = {unknown, unknown},
        .change = NAN,
        .low = NAN,
        .high = NAN,
        .is_gated = is_gated,
        .margin = is_gated ? gate->margin : NAN,
        .has_limit = limit->has_min || limit->has_max,
        .limit_value = NAN,
    };
}

void gates_judge(struct judgement *judgement, const struct evidence *evidence, double weight,
                 size_t cases, bool describe_all)
{
    struct metric_judgement *metrics = judgement->metrics;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        metrics[metric] = metric_blank(evidence->source, metric);
    judgement->has_unequal_work =
        evidence->source->arm_count > 1 && work_is_unequal(judgement, evidence);

    struct estimate estimates[METRIC_COUNT];
    double gates = 0;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        struct metric_judgement *judged = &metrics[metric];
        if (describe_all || judged->is_gated || judged->has_limit || metric <= METRIC_CPU_TOTAL)
            estimates[metric] = metric_prepare(judgement, evidence, metric);
        else
            judged->reason = "it was not asked for";
        gates += judged->is_gated && !judged->reason;
    }
    struct alphas gated = {ALPHA * weight / fmax(gates, 1) / (double)cases, ALPHA * weight};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (!metrics[metric].reason)
            metric_judge(&metrics[metric], evidence, metric, &estimates[metric], gated);
}

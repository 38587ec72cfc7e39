#include "compare/judge/judgement.h"

#include <stdlib.h>

#include "compare/judge/capacity/capacity.h"
#include "compare/judge/diff.h"
#include "compare/judge/exception.h"
#include "compare/judge/findings.h"
#include "compare/judge/gates.h"
#include "compare/judge/headline.h"
#include "compare/judge/limit.h"
#include "compare/judge/look.h"
#include "compare/judge/obstacle.h"
#include "compare/judge/strain.h"

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {[VERDICT_PASS] = "pass",
                                        [VERDICT_INCONCLUSIVE] = "inconclusive",
                                        [VERDICT_INVALID] = "invalid",
                                        [VERDICT_REGRESSION] = "regression"};
    return names[verdict];
}

const char *metric_verdict_name(enum metric_verdict verdict)
{
    static const char *const names[] = {
        [METRIC_NOT_MEASURED] = "not_measured", [METRIC_REGRESSION] = "regression",
        [METRIC_IMPROVEMENT] = "improvement",   [METRIC_WITHIN_MARGIN] = "within_margin",
        [METRIC_INCONCLUSIVE] = "inconclusive", [METRIC_MEASURED] = "measured"};
    return names[verdict];
}

/* What the metrics say, taken together. */
struct standing {
    bool has_regressed;
    bool lacks_figure; /* one that the user asked for, or any figure of speed or cost */
    bool is_open;      /* more rounds may change the answer */
};

static struct standing standing_of(const struct judgement *judgement,
                                   const struct result_case *source)
{
    struct standing standing = {0};
    bool has_speed = false;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &judgement->metrics[metric];
        bool is_measured = judged->verdict != METRIC_NOT_MEASURED;
        bool is_users = judged->is_gated && source->rules.gates[metric].origin == GATE_USER;
        standing.has_regressed |= metric_fails_gate(judged) || judged->limit_met == TARGET_MISSED;
        standing.lacks_figure |=
            (is_users && !is_measured) || (judged->has_limit && judged->limit_met == TARGET_NONE);
        standing.is_open |= metric_is_open(judged);
        has_speed |=
            is_measured && (metric == METRIC_THROUGHPUT || metric == METRIC_CPU_PER_REQUEST ||
                            (judged->is_gated && metric_info(metric)->quantile > 0));
    }
    standing.lacks_figure |= !has_speed || judgement->arms[0].counts.outcomes.ok == 0;
    /* A burst of errors in either arm withholds the other metrics, but it may be chance. */
    enum metric_verdict errors = judgement->metrics[METRIC_ERROR_RATE].verdict;
    if (judgement->has_unequal_work && errors != METRIC_REGRESSION &&
        errors != METRIC_IMPROVEMENT) {
        standing.lacks_figure = false;
        standing.is_open = true;
    }
    return standing;
}

static enum verdict verdict_decide(const struct judgement *judgement,
                                   const struct result_case *source, struct look look)
{
    struct standing standing = standing_of(judgement, source);
    if (standing.has_regressed)
        return VERDICT_REGRESSION;
    if (source->diff.is_unpaired && !source->diff.has_drift)
        return VERDICT_INCONCLUSIVE;
    if (standing.lacks_figure)
        return VERDICT_INVALID;
    if (standing.is_open || !look.may_pass || !judgement->is_complete)
        return VERDICT_INCONCLUSIVE;
    const struct outcomes *first = &judgement->arms[0].counts.outcomes;
    if (source->arm_count == 1)
        return strain_unsent(first) > first->ok ? VERDICT_INCONCLUSIVE : VERDICT_PASS;
    bool has_unsent = strain_unsent(first) > 0 ||
                      strain_unsent(&judgement->arms[ARM_CANDIDATE].counts.outcomes) > 0;
    return has_unsent || judgement->lacks_rounds ? VERDICT_INCONCLUSIVE : VERDICT_PASS;
}

static struct evidence judgement_begin(struct judgement *judgement,
                                       const struct result_case *source, bool pools_latency)
{
    *judgement = (struct judgement){.is_complete = source->ending != ENDING_INTERRUPTED &&
                                                   source->ending != ENDING_FAILED};
    for (size_t arm = 0; arm < source->arm_count; arm++)
        judgement->arms[arm] = pools_latency ? summary_pool(source, arm, &judgement->arena)
                                             : summary_count(source, arm, &judgement->arena);
    struct evidence evidence = evidence_gather(source, &judgement->arena);
    judgement->rounds = evidence.count;
    judgement->lacks_rounds = evidence.count < ROUNDS_MIN && !source->diff.is_unpaired;
    return evidence;
}

static void judgement_decide(struct judgement *judgement, const struct result *result,
                             const struct evidence *evidence, struct obstacle *obstacle,
                             bool describe_all)
{
    struct look look = look_after(evidence->source, evidence->count);
    size_t cases =
        result->planned_cases > result->case_count ? result->planned_cases : result->case_count;
    gates_judge(judgement, evidence, look.weight, cases, describe_all);
    exceptions_judge(
        judgement, evidence,
        (struct circumstances){result->started, look.is_last, obstacle->headline != NULL});
    limits_judge(judgement, evidence);
    judgement->verdict = verdict_decide(judgement, evidence->source, look);
    /* A doubt must not hide a regression that the gates have shown. */
    if (obstacle->verdict == VERDICT_INCONCLUSIVE && judgement->verdict == VERDICT_REGRESSION &&
        !evidence->source->diff.is_unpaired)
        obstacle->headline = NULL;
    if (obstacle->headline)
        judgement->verdict = obstacle->verdict;
}

void judgement_make(struct judgement *judgement, const struct result *result, size_t index)
{
    struct evidence evidence = judgement_begin(judgement, &result->cases[index], true);
    struct obstacle obstacle = obstacle_find(judgement->arms, &evidence);
    judgement_decide(judgement, result, &evidence, &obstacle, true);
    findings_collect(judgement, &evidence);
    judgement->headline =
        obstacle.headline ? obstacle.headline : headline_write(judgement, &evidence);
    judgement->next_step = headline_next_step(judgement, &evidence, obstacle.headline != NULL);
    if (evidence.source->diff.is_unpaired)
        diff_label(judgement, &evidence, obstacle.headline != NULL);
}

void judgement_sketch(struct judgement *judgement, const struct result *result, size_t index)
{
    const struct result_case *source = &result->cases[index];
    struct evidence evidence =
        judgement_begin(judgement, source, limits_need_latency(&source->rules));
    struct obstacle obstacle = obstacle_find(judgement->arms, &evidence);
    judgement_decide(judgement, result, &evidence, &obstacle, false);
}

void judgement_free(struct judgement *judgement)
{
    arena_free(&judgement->arena);
}

static bool look_decides(const struct result *result, size_t index, struct look look)
{
    struct judgement judgement;
    judgement_sketch(&judgement, result, index);
    bool decides = judgement.verdict != VERDICT_INCONCLUSIVE ||
                   (look.may_pass && !standing_of(&judgement, &result->cases[index]).is_open);
    judgement_free(&judgement);
    return decides;
}

bool verdict_is_reached(const struct result *result, size_t index)
{
    struct judgement counted;
    struct evidence evidence = judgement_begin(&counted, &result->cases[index], false);
    struct look look = look_after(evidence.source, evidence.count);
    bool is_certain = obstacle_find(counted.arms, &evidence).is_certain;
    judgement_free(&counted);
    return is_certain || look.is_last || (look.is_due && look_decides(result, index, look));
}

enum verdict verdict_of(const struct result *result)
{
    if (result_is_capacity(result))
        return capacity_verdict(result);
    enum verdict worst = result->case_count ? VERDICT_PASS : VERDICT_INVALID;
    for (size_t i = 0; i < result->case_count; i++) {
        struct judgement judgement;
        judgement_sketch(&judgement, result, i);
        if (judgement.verdict > worst)
            worst = judgement.verdict;
        judgement_free(&judgement);
    }
    return worst;
}

struct judgement *judgements_make(const struct result *result)
{
    struct judgement *judgements = memory_allocate(result->case_count + 1, sizeof *judgements);
    for (size_t i = 0; i < result->case_count; i++)
        judgement_make(&judgements[i], result, i);
    return judgements;
}

void judgements_free(struct judgement *judgements, size_t count)
{
    for (size_t i = 0; i < count; i++)
        judgement_free(&judgements[i]);
    free(judgements);
}

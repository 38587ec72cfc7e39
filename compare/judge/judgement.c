#include "compare/judge/judgement.h"

#include "compare/judge/advice.h"
#include "compare/judge/caution.h"
#include "compare/judge/exception.h"
#include "compare/judge/findings.h"
#include "compare/judge/gates.h"
#include "compare/judge/headline.h"
#include "compare/judge/limit.h"
#include "compare/judge/rules.h"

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

/* Gathers what the rules about the servers read. `evidence` must outlive the facts. */
static struct facts judgement_begin(struct judgement *judgement, const struct result_case *source,
                                    bool pools_latency, struct evidence *evidence)
{
    *judgement = (struct judgement){.is_complete = source->ending != ENDING_INTERRUPTED &&
                                                   source->ending != ENDING_FAILED};
    for (size_t arm = 0; arm < source->arm_count; arm++)
        judgement->arms[arm] = pools_latency ? summary_pool(source, arm, &judgement->arena)
                                             : summary_count(source, arm, &judgement->arena);
    failures_gather(judgement->failures, source, metric_margin(&source->rules, METRIC_ERROR_RATE));
    *evidence = evidence_gather(source, &judgement->arena);
    judgement->rounds = evidence->count;
    judgement->lacks_rounds = evidence->count < ROUNDS_MIN && !source->diff.is_unpaired;
    return (struct facts){judgement, evidence, source, look_after(source, evidence->count)};
}

static void judgement_decide(struct judgement *judgement, const struct result *result,
                             const struct facts *facts, bool describe_all)
{
    size_t cases =
        result->planned_cases > result->case_count ? result->planned_cases : result->case_count;
    gates_judge(judgement, facts->evidence, facts->look.weight, cases, describe_all);
    exceptions_judge(judgement, facts->evidence,
                     (struct circumstances){result->started, facts->look.is_last,
                                            rules_apply_to_servers(facts) != REASON_COUNT});
    limits_judge(judgement, facts->evidence);
    judgement->reason = rules_apply(facts);
    judgement->verdict = reason_verdict(judgement->reason);
}

void judgement_make(struct judgement *judgement, const struct result *result, size_t index)
{
    struct evidence evidence;
    struct facts facts = judgement_begin(judgement, &result->cases[index], true, &evidence);
    judgement_decide(judgement, result, &facts, true);
    judgement->caution = caution_find(judgement, &evidence);
    findings_collect(judgement, &evidence);
    judgement->headline = headline_write(judgement, &evidence);
    judgement->next_step = advice_write(judgement, &evidence);
}

void judgement_sketch(struct judgement *judgement, const struct result *result, size_t index)
{
    const struct result_case *source = &result->cases[index];
    struct evidence evidence;
    struct facts facts =
        judgement_begin(judgement, source, limits_need_latency(&source->rules), &evidence);
    judgement_decide(judgement, result, &facts, false);
}

void judgement_free(struct judgement *judgement)
{
    arena_free(&judgement->arena);
}

bool verdict_is_reached(const struct result *result, size_t index)
{
    const struct result_case *source = &result->cases[index];
    struct judgement judgement;
    struct evidence evidence;
    struct facts facts =
        judgement_begin(&judgement, source, limits_need_latency(&source->rules), &evidence);
    if (facts.look.is_due && !facts.look.is_last)
        judgement_decide(&judgement, result, &facts, false);
    bool is_reached = rules_are_settled(&facts);
    judgement_free(&judgement);
    return is_reached;
}

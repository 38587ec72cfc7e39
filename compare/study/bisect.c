#include "compare/study/bisect.h"

#include "compare/judge/figure.h"
#include "compare/study/bisect_answer.h"

enum {
    COMPARISONS_MAX = 200
};

static size_t bisect_cases_max(const struct scenario *scenario)
{
    (void)scenario;
    return COMPARISONS_MAX;
}

/* Once the search is over, each culprit is profiled against its parent; a creep, as a whole. */
static struct comparison profile_wanted(const struct bisection *found, const struct result *result)
{
    size_t count = found->culprits.count;
    for (size_t i = 0; i < count + (found->is_creep && !count); i++) {
        struct comparison comparison = {count ? found->culprits.items[i].from
                                              : ancestry_find(&found->ancestry, result->range.good),
                                        count ? found->culprits.items[i].to : 0, EFFORT_PROFILE};
        if (bisection_find_case(found, result, comparison) == SIZE_MAX)
            return comparison;
    }
    return (struct comparison){0};
}

static bool bisect_propose(const struct study_state *state, struct proposal *next,
                           struct arena *arena)
{
    const struct result *result = state->result;
    if (result->case_count == COMPARISONS_MAX ||
        (result->case_count && !state->judgements[result->case_count - 1].is_complete))
        return false;
    struct bisection found = bisection_replay(result, state->judgements, arena);
    struct comparison wanted = found.wanted;
    if (!wanted.effort && state->scenario->experiment.profile)
        wanted = profile_wanted(&found, result);
    if (!wanted.effort)
        return false;

    *next =
        (struct proposal){.scenario = *state->scenario, .step = effort_info(wanted.effort)->name};
    struct scenario *scenario = &next->scenario;
    const struct effort_info *effort = effort_info(wanted.effort);
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        scenario->arms[arm].revision =
            result->range.commits[arm == ARM_BASELINE ? wanted.from : wanted.to].revision;
        scenario->arms[arm].revision.is_checked_out = true;
    }
    scenario->name = arena_format(
        arena, "%s..%s, %s", revision_abbreviate(&scenario->arms[ARM_BASELINE].revision, arena),
        revision_abbreviate(&scenario->arms[ARM_CANDIDATE].revision, arena), effort->name);
    scenario->experiment.rounds = effort->rounds ? effort->rounds : scenario->experiment.rounds;
    /* Finding a warm-up takes longer than a probe does. */
    if (effort->rounds && scenario->load.warmup_ns == TIME_AUTO)
        scenario->load.warmup_ns = result->cases->plan.warmup_ns;
    scenario->experiment.profile = wanted.effort == EFFORT_PROFILE;
    rules_keep_gates(&scenario->rules, arena);
    return true;
}

static void bisect_describe_latest(const struct study_state *state, struct text *line)
{
    struct arena arena = {0};
    size_t latest = state->result->case_count - 1;
    struct bisection found = bisection_replay(state->result, state->judgements, &arena);
    text_format(line, "%s: %s", state->result->cases[latest].name,
                bisect_describe_case(&found, state->result, state->judgements, latest, &arena));
    size_t left = 0;
    for (size_t i = 0; i < found.undecided.count; i++)
        left += found.undecided.items[i].count;
    if (left && found.wanted.effort)
        text_format(line, "; %zu commit%s left", left, figure_plural(left));
    arena_free(&arena);
}

const struct study bisect_study = {
    .cases_max = bisect_cases_max,
    .propose = bisect_propose,
    .describe_latest = bisect_describe_latest,
    .conclude = bisect_conclude,
};

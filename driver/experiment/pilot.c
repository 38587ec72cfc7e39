#include "driver/experiment/pilot.h"

#include <math.h>

#include "driver/experiment/blame.h"
#include "driver/experiment/hooks.h"
#include "driver/experiment/pilot_checks.h"

static bool pilot_run_group(struct testbed *testbed, const struct arm_group *group,
                            struct pilot_extras *extras)
{
    if (!testbed_may_go_on(testbed))
        return false;
    uint64_t coming_ns = testbed_now_ns(testbed);
    bool goes_on = hooks_run(testbed, group, HOOK_BEFORE_ROUND, PHASE_COUNT);
    extras->startup_ns += testbed_now_ns(testbed) - coming_ns;
    goes_on = goes_on && testbed_enter(testbed, group);
    /* The first start also pays for what is found out only once. */
    for (size_t i = 0; i < group->count; i++)
        extras->startup_ns += (uint64_t)fmax(testbed->round->arms[group->arms[i]].startup_ns, 0) +
                              testbed->instances[group->arms[i]].setup_ns;
    goes_on = goes_on && pilot_check_group(testbed, group, extras) &&
              testbed_finish_journeys(testbed, group);
    uint64_t leaving_ns = testbed_now_ns(testbed);
    goes_on &= testbed_leave(testbed, group);
    goes_on &= hooks_run(testbed, group, HOOK_AFTER_ROUND, PHASE_COUNT);
    extras->startup_ns += testbed_now_ns(testbed) - leaving_ns;
    return goes_on;
}

/* One whole pilot, in a round of its own. */
static bool pilot_attempt(struct testbed *testbed, const struct plan *draft,
                          struct pilot_extras *extras)
{
    /* The round joins the real case later, and only if it is worth keeping. */
    struct result_case scratch = {0};
    struct round *round = result_add_round(&scratch, testbed->arena);
    testbed->plan = *draft;
    round->is_pilot = testbed->plan.had_pilot = true;
    testbed_begin_round(testbed, round, 0);
    *extras = planner_no_extras();

    struct arm_group groups[ARMS_MAX];
    size_t count = testbed_groups(testbed, groups);
    bool goes_on = true;
    for (size_t i = 0; i < count && goes_on; i++)
        goes_on = pilot_run_group(testbed, &groups[i], extras);
    return goes_on;
}

/* The arm that failed in the latest attempt, if it was only one and has no excuse; else ARMS_MAX.
 */
static size_t pilot_lone_failure(const struct testbed *testbed)
{
    const struct round_arm *arms = testbed->round->arms;
    size_t arm = arms[ARM_BASELINE].fate != FATE_RAN ? ARM_BASELINE : ARM_CANDIDATE;
    bool is_lone = arms[arm].fate != FATE_RAN && arms[ARMS_MAX - 1 - arm].fate == FATE_RAN;
    return is_lone && !arms[arm].excuse && testbed->end.ending == ENDING_NONE ? arm : ARMS_MAX;
}

/* Whether a failure came from both servers being up, as when they share a fixed port or a limit on
 * processes. It did if the other arm fails once they start in the other order, or if the same
 * start fails again only when it comes second. */
static bool pilot_finds_clash(struct testbed *testbed, const struct plan *draft)
{
    size_t arm = pilot_lone_failure(testbed);
    if (arm == ARMS_MAX || !draft->restarts || draft->turns == TURNS_ONE_ARM ||
        draft->turns == TURNS_EXCLUSIVE)
        return false;
    enum fate fate = testbed->round->arms[arm].fate;
    bool did_not_start = fate == FATE_NOT_STARTED || fate == FATE_SETUP_FAILED;
    if (arm == ARM_BASELINE && did_not_start)
        return false;
    struct pilot_extras unused;
    testbed->first_in_pilot = ARM_CANDIDATE;
    bool both_work = pilot_attempt(testbed, draft, &unused);
    testbed->first_in_pilot = ARM_BASELINE;
    if (!both_work || !did_not_start)
        return pilot_lone_failure(testbed) == ARMS_MAX - 1 - arm;
    return !pilot_attempt(testbed, draft, &unused) && pilot_lone_failure(testbed) == arm;
}

static bool pilot_saw_failures(const struct round *round)
{
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        const struct round_arm *seen = &round->arms[arm];
        const struct round_arm *other = &round->arms[ARMS_MAX - 1 - arm];
        if (seen->fate != FATE_RAN || seen->unmeasured.failed > 0 ||
            (other->loaded_ns > 0 &&
             wait_is_stall(seen->streaks.longest_wait_ns, other->streaks.longest_wait_ns)))
            return true;
    }
    return false;
}

struct pilot_outcome pilot_run(struct testbed *testbed)
{
    struct plan draft = testbed->plan;
    struct pilot_outcome outcome = {0};
    outcome.goes_on = pilot_attempt(testbed, &draft, &outcome.extras);
    struct round *round = testbed->round;
    if (!outcome.goes_on && pilot_finds_clash(testbed, &draft)) {
        size_t arm = round->arms[ARM_BASELINE].fate != FATE_RAN ? ARM_BASELINE : ARM_CANDIDATE;
        draft.turns = TURNS_EXCLUSIVE;
        draft.clash = arena_format(testbed->arena, "the %s %s", testbed->scenario->arms[arm].name,
                                   round->arms[arm].fate_detail);
        outcome.goes_on = pilot_attempt(testbed, &draft, &outcome.extras);
        round = testbed->round;
    }
    testbed->round = round;
    blame_check(testbed);
    outcome.round = pilot_saw_failures(round) ? round : NULL;
    return outcome;
}

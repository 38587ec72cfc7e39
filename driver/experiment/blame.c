#include "driver/experiment/blame.h"

#include "driver/experiment/hooks.h"
#include "driver/experiment/planner.h"

/* Brings the group up and down, and returns how the baseline fared. */
static struct round_arm blame_try(struct testbed *testbed, const struct arm_group *group)
{
    struct round *kept = testbed->round;
    struct round attempt = {0};
    testbed->round = &attempt;
    if (hooks_run(testbed, group, HOOK_BEFORE_ROUND, PHASE_COUNT))
        for (size_t i = 0; i < group->count; i++)
            if (!testbed_start(testbed, group->arms[i]))
                testbed_stop(testbed, group->arms[i]);
    for (size_t i = 0; i < group->count; i++)
        testbed_stop(testbed, group->arms[i]);
    bool ran = hooks_run(testbed, group, HOOK_AFTER_ROUND, PHASE_COUNT);
    testbed->round = kept;
    return ran ? attempt.arms[ARM_BASELINE] : (struct round_arm){0};
}

void blame_check(struct testbed *testbed)
{
    struct round_arm *arms = testbed->round->arms;
    struct round_arm *candidate = &arms[ARM_CANDIDATE];
    if (candidate->fate != FATE_NOT_STARTED || arms[ARM_BASELINE].fate != FATE_RAN ||
        !testbed->scenario->arms[ARM_BASELINE].start || testbed->end.ending != ENDING_NONE)
        return;
    /* If the two are up together, the baseline now starts second. The pilot has tried that order
     * already, unless the servers stay up between rounds. */
    bool tries_both = testbed->instances[ARM_BASELINE].is_up ||
                      (testbed->round_number > 0 && !planner_is_one_by_one(&testbed->plan));
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        testbed_stop(testbed, arm);
    if (candidate->excuse)
        return;
    struct round_arm baseline =
        blame_try(testbed, tries_both ? &(struct arm_group){{ARM_CANDIDATE, ARM_BASELINE}, 2}
                                      : &(struct arm_group){{ARM_BASELINE}, 1});
    if (baseline.fate == FATE_NOT_STARTED)
        candidate->excuse =
            arena_format(testbed->arena, "the baseline does not start in its place either: it %s",
                         baseline.fate_detail);
}

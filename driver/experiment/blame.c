#include "driver/experiment/blame.h"

#include "driver/experiment/hooks.h"
#include "driver/experiment/launch.h"

/* Brings the cast up and down, and returns how the baseline fared. */
static struct round_arm blame_try(struct testbed *testbed, const struct cast *cast)
{
    struct round *kept = testbed->round;
    struct round trial = {0};
    testbed->round = &trial;
    if (hooks_run(testbed, cast, HOOK_BEFORE_ROUND, PHASE_COUNT))
        for (size_t i = 0; i < cast->count; i++)
            if (!launch_bring_up(testbed, cast->arms[i]))
                launch_take_down(testbed, cast->arms[i]);
    for (size_t i = 0; i < cast->count; i++)
        launch_take_down(testbed, cast->arms[i]);
    bool ran = hooks_run(testbed, cast, HOOK_AFTER_ROUND, PHASE_COUNT);
    testbed->round = kept;
    return ran ? trial.arms[ARM_BASELINE] : (struct round_arm){0};
}

void blame_check(struct testbed *testbed)
{
    struct round_arm *arms = testbed->round->arms;
    struct round_arm *candidate = &arms[ARM_CANDIDATE];
    if (candidate->fate != FATE_NOT_STARTED || arms[ARM_BASELINE].fate != FATE_RAN ||
        !testbed->scenario->arms[ARM_BASELINE].start || testbed->record->ending != ENDING_NONE)
        return;
    /* The pilot has tried the other order already, unless the servers stay up between rounds. */
    const struct plan *plan = &testbed->record->plan;
    bool is_second = testbed->contenders[ARM_BASELINE].is_up ||
                     (testbed->round_number > 0 && plan->turns != TURNS_EXCLUSIVE &&
                      plan->turns != TURNS_REFILLS);
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        launch_take_down(testbed, arm);
    if (candidate->excuse)
        return;
    struct round_arm baseline =
        blame_try(testbed, is_second ? &(struct cast){{ARM_CANDIDATE, ARM_BASELINE}, 2}
                                     : &(struct cast){{ARM_BASELINE}, 1});
    if (baseline.fate == FATE_NOT_STARTED)
        candidate->excuse =
            arena_format(testbed->arena, "the baseline does not start in its place either: it %s",
                         baseline.fate_detail);
}

#include "tests/unit/unit.h"

#include <stdlib.h>

#include "driver/load/clock.h"
#include "driver/load/recorder.h"

static void every_outcome_counts_in_the_stage_in_which_it_was_due(void **state)
{
    (void)state;
    struct ramp ramp = {{{"low", NS_PER_S, 10, 10}, {"high", NS_PER_S, 40, 40}}, 2};
    struct tally *tally = tally_create(1, ramp.count);
    struct recorder recorder = {.tally = tally,
                                .timeout_ns = 5 * NS_PER_S,
                                .is_open_loop = true,
                                .ramp = &ramp,
                                .origin_ns = 10 * NS_PER_S};
    struct flight early = {.due_ns = 11 * NS_PER_S - 1};
    struct flight late = {.due_ns = 11 * NS_PER_S};
    recorder_retry(&recorder, &early);
    recorder_retry(&recorder, &late);
    recorder_retry(&recorder, &late);
    recorder_failure(&recorder, &early, ERROR_RESET, "reset", 12 * NS_PER_S);
    recorder_unsent(&recorder, &late, FAULT_BEHIND, 12 * NS_PER_S);

    const struct outcomes *low = &tally->requests[1].outcomes;
    const struct outcomes *high = &tally->requests[2].outcomes;
    assert_int_equal(tally->requests[0].outcomes.retries, 3);
    assert_int_equal(low->retries, 1);
    assert_int_equal(high->retries, 2);
    assert_true(low->errors[ERROR_RESET] == 1 && high->errors[ERROR_RESET] == 0);
    assert_true(low->unsent[FAULT_BEHIND] == 0 && high->unsent[FAULT_BEHIND] == 1);
    free(tally);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_outcome_counts_in_the_stage_in_which_it_was_due),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

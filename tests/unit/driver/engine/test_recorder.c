#include "tests/unit/unit.h"

#include <stdlib.h>

#include "driver/engine/recorder.h"
#include "driver/os/clock.h"

static void every_outcome_counts_in_the_stage_in_which_it_was_due(void **state)
{
    (void)state;
    struct ramp ramp = {{{"low", NS_PER_S, 10, 10}, {"high", NS_PER_S, 40, 40}}, 2};
    struct tally *tally = tally_create(1, ramp.count, 0);
    struct recorder recorder = {.tally = tally,
                                .timeout_ns = 5 * NS_PER_S,
                                .is_open_loop = true,
                                .ramp = &ramp,
                                .origin_ns = 10 * NS_PER_S};
    struct live_request early = {.due_ns = 11 * NS_PER_S - 1};
    struct live_request late = {.due_ns = 11 * NS_PER_S};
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

static void end_request(struct recorder *recorder, uint64_t due_ms, uint64_t end_ms, bool is_ok)
{
    struct live_request request = {.due_ns = due_ms * NS_PER_MS,
                                   .exchange.status = is_ok ? 200 : 503};
    if (is_ok)
        recorder_success(recorder, &request, end_ms * NS_PER_MS);
    else
        recorder_rejection(recorder, &request, ERROR_STATUS, NULL, end_ms * NS_PER_MS);
}

static void a_streak_holds_only_failures_that_nothing_overtook(void **state)
{
    (void)state;
    struct recorder recorder = {.tally = tally_create(1, 0, 0), .ramp = &(struct ramp){.count = 0}};
    end_request(&recorder, 20, 21, true);
    end_request(&recorder, 10, 900, false);
    assert_int_equal(recorder_totals(&recorder).streaks.longest_ns, 0);

    end_request(&recorder, 1000, 1050, false);
    end_request(&recorder, 1050, 1300, false);
    struct streaks streaks = recorder_totals(&recorder).streaks;
    assert_int_equal(streaks.ongoing_ns, 300 * NS_PER_MS);

    /* It goes on in the next slice. */
    recorder.totals = (struct slice_totals){0};
    end_request(&recorder, 1400, 1500, false);
    end_request(&recorder, 1500, 1501, true);
    struct streaks later = recorder_totals(&recorder).streaks;
    streaks_append(&streaks, &later);
    assert_memory_equal(&streaks,
                        (&(struct streaks){500 * NS_PER_MS, 3, 500 * NS_PER_MS, 0, 890 * NS_PER_MS,
                                           250 * NS_PER_MS}),
                        sizeof streaks);

    /* A worker that was served all the while shows that the server was up. */
    streaks_intersect(&streaks, &(struct streaks){0});
    assert_int_equal(streaks.longest_ns + streaks.total_ns + streaks.longest_failures, 0);
    free(recorder.tally);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_outcome_counts_in_the_stage_in_which_it_was_due),
        cmocka_unit_test(a_streak_holds_only_failures_that_nothing_overtook),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What can end a round early: a stop, the time limit, a server's fate, or the driver's failure. */
#include "driver/experiment/testbed.h"

#include <poll.h>

#include "compare/result/mask.h"
#include "driver/load/clock.h"

void testbed_warn(const struct testbed *testbed, const char *message)
{
    struct mask mask = {0};
    mask_add_scenario(&mask, testbed->scenario);
    testbed->observer->on_warning(mask_string(&mask, MASK_TEXT, message, &mask.arena));
    mask_free(&mask);
}

bool testbed_fail(struct testbed *testbed, const struct error *error)
{
    testbed->record->ending = ENDING_FAILED;
    testbed->record->failure = arena_string(testbed->arena, error->message);
    return false;
}

bool testbed_condemn(struct testbed *testbed, size_t arm, enum fate fate, const char *detail)
{
    struct round_arm *record = &testbed->round->arms[arm];
    record->fate = fate;
    record->fate_detail = arena_string(testbed->arena, detail);
    if (testbed->contenders[arm].server) {
        struct text log = {0};
        server_log_tail(testbed->contenders[arm].server, &log);
        record->log_tail = arena_string(testbed->arena, log.bytes);
        text_free(&log);
    }
    return false;
}

bool testbed_has_a_fate(const struct testbed *testbed)
{
    return testbed->round->arms[0].fate != FATE_RAN || testbed->round->arms[1].fate != FATE_RAN;
}

bool testbed_await_stop(const struct testbed *testbed, uint64_t time_ns)
{
    struct pollfd stop = {.fd = testbed->stop_descriptor, .events = POLLIN};
    struct timespec timeout = clock_timespec(time_ns);
    return ppoll(&stop, 1, &timeout, NULL) > 0;
}

void testbed_sleep(const struct testbed *testbed, uint64_t time_ns)
{
    testbed_await_stop(testbed, time_ns);
}

bool testbed_may_go_on(struct testbed *testbed)
{
    bool all_alive = true;
    for (size_t arm = 0; arm < testbed->record->arm_count; arm++) {
        struct contender *contender = &testbed->contenders[arm];
        struct error how;
        if (contender->is_up && contender->server && server_exited(contender->server, &how))
            all_alive = testbed_condemn(testbed, arm, FATE_CRASHED, how.message);
    }
    if (testbed->record->ending == ENDING_FAILED)
        return false;
    if (testbed_await_stop(testbed, 0))
        testbed->record->ending = ENDING_INTERRUPTED;
    else if (clock_now_ns() >= testbed->deadline_ns)
        testbed->record->ending = ENDING_MAX_TIME;
    return all_alive && testbed->record->ending == ENDING_NONE;
}

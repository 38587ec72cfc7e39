/* What can end a round early: a stop, the time limit, a server's fate, or the driver's failure. */
#include "driver/experiment/testbed.h"

#include <poll.h>

#include "compare/result/mask.h"
#include "driver/experiment/launch.h"
#include "driver/load/clock.h"

/* A dying server drops its connections a moment before it can be seen to have exited. */
#define CRASH_NOTICE_NS (100 * NS_PER_MS)
/* How long a supervisor gets to bring back a server that is down when its load ends. */
#define RETURN_NS NS_PER_S

/* Each slice of a hung server takes a whole timeout, so a comparison gives up after this many. */
enum {
    TIMEOUTS_TO_GIVE_UP = 3
};

void testbed_warn(const struct testbed *testbed, const char *message)
{
    struct mask mask = {0};
    mask_add_scenario(&mask, testbed->scenario);
    testbed->observer->on_warning(mask_string(&mask, MASK_CAUSE, message, &mask.arena));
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

static void testbed_note_unmeasured(struct testbed *testbed, size_t arm,
                                    const struct load_progress *progress, bool is_excused)
{
    struct unmeasured *unmeasured = &testbed->round->arms[arm].unmeasured;
    unmeasured->ok += progress->ok;
    *(is_excused ? &unmeasured->excused : &unmeasured->failed) += progress->failed;
    if (progress->failed == 0 || unmeasured->cause)
        return;
    struct sample sample;
    testbed_collect(testbed, arm, &sample);
    for (enum error_class class = 0; class < ERROR_CLASS_COUNT && !unmeasured->cause; class ++)
        unmeasured->cause = sample.causes[class];
}

bool testbed_note_slice(struct testbed *testbed, size_t arm, const struct load_progress *progress)
{
    const struct scenario *scenario = testbed->scenario;
    struct contender *contender = &testbed->contenders[arm];
    struct round_arm *record = &testbed->round->arms[arm];
    contender->is_warm |= !testbed->is_warming;
    bool is_excused =
        !contender->is_warm && (scenario->load.warmup_ns != TIME_AUTO || !contender->has_served);
    contender->has_served |= progress->ok > 0;
    contender->has_failed_requests = progress->ended > progress->ok;
    if (!contender->is_measured)
        testbed_note_unmeasured(testbed, arm, progress, is_excused);
    if (!is_excused) {
        record->loaded_ns += progress->wall_ns;
        streaks_append(&record->streaks, &progress->streaks);
    }
    if (!testbed_may_go_on(testbed))
        return false;
    if (progress->was_cut_short)
        return testbed_condemn(testbed, arm, FATE_UNREACHABLE, "it stopped taking connections");
    uint64_t timeout_ns = scenario->load.timeout_ns;
    bool is_hung = scenario->arm_count > 1 && contender->has_served &&
                   progress->wall_ns >= timeout_ns &&
                   record->streaks.ongoing_ns >= TIMEOUTS_TO_GIVE_UP * timeout_ns;
    return !is_hung || testbed_condemn(testbed, arm, FATE_UNREACHABLE, "it stopped answering");
}

bool testbed_has_crashed(struct testbed *testbed, size_t arm)
{
    struct contender *contender = &testbed->contenders[arm];
    const struct round_arm *record = &testbed->round->arms[arm];
    uint64_t start_ns = clock_now_ns();
    struct error how;
    while (contender->is_up && contender->server) {
        if (server_exited(contender->server, &how))
            return !testbed_condemn(testbed, arm, FATE_CRASHED, how.message);
        if (!contender->has_failed_requests || clock_now_ns() - start_ns >= CRASH_NOTICE_NS ||
            testbed_await_stop(testbed, NS_PER_MS))
            break;
    }
    if (!contender->has_served || !contender->has_failed_requests || record->fate != FATE_RAN)
        return false;
    while (launch_is_refused(testbed, arm) && !testbed_await_stop(testbed, RETURN_NS / 20))
        if (clock_now_ns() - start_ns >= RETURN_NS)
            return !testbed_condemn(testbed, arm, FATE_CRASHED,
                                    "stopped listening, and did not come back");
    return false;
}

#include "driver/experiment/testbed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/experiment/hooks.h"
#include "driver/experiment/launch.h"
#include "driver/experiment/planner.h"
#include "driver/experiment/probe.h"
#include "driver/load/clock.h"
#include "scenarios/base/random.h"

bool testbed_open(struct testbed *testbed, struct error *error)
{
    const struct scenario *scenario = testbed->scenario;
    if (!pinning_choose(&testbed->pinning, scenario, error))
        return false;
    struct load_setup setup = {
        .scenario = scenario,
        .threads = testbed->pinning.threads,
        .cpus = testbed->pinning.driver,
        .may_spin = cpus_count(&testbed->pinning.usable) > testbed->pinning.threads,
        .pulse = ticker_pulse(testbed->ticker),
        .stop_descriptor = testbed->stop_descriptor,
    };
    testbed->load = load_create(&setup, error);
    if (testbed->load && scenario->ready.path)
        testbed->probe = probe_create(&setup, error);
    return testbed->load && (testbed->probe || !scenario->ready.path);
}

void testbed_close(struct testbed *testbed)
{
    probe_destroy(testbed->probe);
    load_destroy(testbed->load);
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        launch_take_down(testbed, arm);
    hooks_close(testbed);
}

void testbed_begin_round(struct testbed *testbed, struct round *round, uint32_t number)
{
    testbed->round = round;
    testbed->round_number = number;
    testbed->round_key = random_at(testbed->record->plan.seed, number);
}

/* Who goes first. The pilot begins with the baseline, so that if neither arm works, the candidate
 * is not blamed by chance. */
static uint64_t testbed_draw(const struct testbed *testbed, uint64_t stream)
{
    return testbed->round_number == 0 ? testbed->first_in_pilot
                                      : random_at(testbed->round_key, stream);
}

size_t testbed_casts(const struct testbed *testbed, struct cast casts[ARMS_MAX])
{
    size_t arm_count = testbed->record->arm_count;
    size_t first = testbed_draw(testbed, STREAM_LAUNCH) % arm_count;
    enum turns turns = testbed->record->plan.turns;
    /* An arm that refills at rest goes from its warm-up through its phases without one. */
    bool is_one_by_one = turns == TURNS_EXCLUSIVE || turns == TURNS_REFILLS;
    casts[0] = casts[1] = (struct cast){0};
    for (size_t i = 0; i < arm_count; i++) {
        struct cast *cast = &casts[is_one_by_one ? i : 0];
        cast->arms[cast->count++] = (first + i) % arm_count;
    }
    return is_one_by_one ? arm_count : 1;
}

void testbed_wake(struct testbed *testbed, size_t arm)
{
    bool pauses = testbed->record->plan.pause_resting;
    for (size_t other = 0; pauses && other < testbed->record->arm_count; other++) {
        struct contender *resting = &testbed->contenders[other];
        if (other != arm && resting->server && !resting->is_paused) {
            server_pause(resting->server);
            resting->is_paused = true;
        }
    }
    struct contender *contender = &testbed->contenders[arm];
    if (contender->is_paused)
        server_resume(contender->server);
    contender->is_paused = false;
}

double testbed_peek_cpu_ns(const struct testbed *testbed, size_t arm)
{
    struct meter *meter = testbed->contenders[arm].meter;
    return meter && strcmp(meter_source(meter), "prometheus") != 0 ? meter_read_cpu_ns(meter) : NAN;
}

struct load_contact testbed_prepare(struct testbed *testbed, size_t arm,
                                    const struct schedule *schedule, bool is_measured)
{
    struct contender *contender = &testbed->contenders[arm];
    contender->is_measured = is_measured;
    struct load_phase phase = {arm, contender->addresses, contender->port, *schedule, is_measured};
    testbed_wake(testbed, arm);
    return load_prepare(testbed->load, &phase);
}

bool testbed_run_slice(struct testbed *testbed, struct load_slice slice,
                       struct load_progress *progress)
{
    testbed_wake(testbed, slice.arm);
    slice.deadline_ns = testbed->deadline_ns;
    *progress = load_run_slice(testbed->load, &slice);
    return testbed_note_slice(testbed, slice.arm, progress);
}

void testbed_collect(struct testbed *testbed, size_t arm, struct sample *sample)
{
    struct tally *tally =
        tally_create(testbed->scenario->request_count, testbed->scenario->load.ramp.count);
    load_collect(testbed->load, arm, tally);
    sample_pack(sample, tally, testbed->arena);
    free(tally);
}

/* The first requests are made all the same, so that the result counts and explains their errors. */
static bool testbed_record_unreached(struct testbed *testbed, size_t arm, enum phase phase,
                                     const struct setback *setback)
{
    struct load_slice slice = {arm, {0, NEVER, NEVER}, true, testbed->deadline_ns};
    struct sample *sample = &testbed->round->arms[arm].phases[phase];
    uint64_t measured_ns = load_run_slice(testbed->load, &slice).measured_ns;
    testbed_collect(testbed, arm, sample);
    sample->measured_ns = measured_ns;
    testbed->contenders[arm].has_failed_requests = true;
    if (!testbed_may_go_on(testbed))
        return false;
    if (!setback->is_drivers)
        return testbed_condemn(testbed, arm, FATE_UNREACHABLE, setback->cause);
    struct error error;
    error_set(&error, "the driver could not open a connection: %s", setback->cause);
    return testbed_fail(testbed, &error);
}

static bool testbed_connect(struct testbed *testbed, size_t arm)
{
    const struct plan *plan = &testbed->record->plan;
    enum phase phase = planner_first_phase(plan);
    struct schedule schedule = planner_schedule(plan, phase, testbed->round_key, NS_PER_S);
    schedule.requests = plan->requests ? plan->requests : NEVER;
    struct load_contact contact = testbed_prepare(testbed, arm, &schedule, false);
    if (!testbed_may_go_on(testbed))
        return false;
    if (!contact.is_made)
        return testbed_record_unreached(testbed, arm, phase, &contact.setback);
    launch_meter(testbed, arm, &contact.address);
    struct contender *contender = &testbed->contenders[arm];
    if (!contender->is_identified)
        meter_identify(contender->meter, &testbed->scenario->arms[arm], &testbed->record->arms[arm],
                       testbed->arena);
    contender->is_identified = true;
    return true;
}

bool testbed_enter(struct testbed *testbed, const struct cast *cast)
{
    if (!testbed_may_go_on(testbed))
        return false;
    for (size_t i = 0; i < cast->count; i++) {
        testbed_wake(testbed, cast->arms[i]);
        if (!testbed->contenders[cast->arms[i]].is_up && !launch_bring_up(testbed, cast->arms[i]))
            return false;
    }
    size_t first = testbed_draw(testbed, STREAM_CONNECT) % ARMS_MAX;
    for (size_t i = 0; i < cast->count; i++)
        if (!testbed_connect(testbed, cast->arms[(first + i) % cast->count]))
            return false;
    return true;
}

bool testbed_leave(struct testbed *testbed, const struct cast *cast)
{
    bool all_alive = true;
    for (size_t i = 0; i < cast->count; i++) {
        size_t arm = cast->arms[i];
        testbed_wake(testbed, arm);
        all_alive &= !testbed_has_crashed(testbed, arm);
        load_disconnect(testbed->load, arm);
        if (testbed->record->plan.restarts)
            launch_take_down(testbed, arm);
    }
    return all_alive;
}

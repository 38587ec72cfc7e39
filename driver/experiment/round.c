#include "driver/experiment/round.h"

#include <math.h>

#include "driver/experiment/blame.h"
#include "driver/experiment/hooks.h"
#include "driver/experiment/planner.h"
#include "driver/experiment/settle.h"
#include "driver/experiment/slicer.h"
#include "driver/load/clock.h"
#include "driver/server/host.h"
#include "scenarios/base/random.h"

/* What the machine had spent at some moment, and the driver's and servers' part in it. */
struct machine_reading {
    struct host_times host;
    double own_ns;
};

static struct machine_reading round_read_machine(const struct testbed *testbed,
                                                 const struct cast *cast)
{
    const struct pinning *pinning = &testbed->pinning;
    struct cpus cpus = pinning->usable;
    if (cpus_count(&pinning->driver) > 0 && cpus_count(&pinning->server) > 0) {
        cpus = pinning->server;
        for (unsigned i = 0; i < pinning->threads; i++)
            cpus_add(&cpus, cpus_nth(&pinning->driver, i));
    }
    struct machine_reading reading = {host_read_times(&cpus),
                                      (double)clock_read_ns(CLOCK_PROCESS_CPUTIME_ID)};
    for (size_t i = 0; i < cast->count; i++)
        reading.own_ns += testbed_peek_cpu_ns(testbed, cast->arms[i]);
    return reading;
}

static struct machine_time round_machine_time(struct machine_reading before,
                                              struct machine_reading after)
{
    double foreign_ns = after.host.busy_ns - before.host.busy_ns - (after.own_ns - before.own_ns);
    return (struct machine_time){after.host.total_ns - before.host.total_ns,
                                 after.host.stolen_ns - before.host.stolen_ns,
                                 foreign_ns < 0 ? 0 : foreign_ns};
}

static bool round_run_slices(struct testbed *testbed, struct slicer *slicer)
{
    struct load_slice slice;
    bool goes_on = true;
    while (goes_on && slicer_next(slicer, &slice)) {
        struct load_progress progress;
        goes_on = testbed_run_slice(testbed, slice, &progress);
        slicer_note(slicer, slice.arm, &progress);
    }
    return goes_on;
}

static void round_note_slices(struct sample *sample, const struct slicer *slicer, size_t arm)
{
    const struct slicer_arm *account = &slicer->arms[arm];
    sample->measured_ns = account->measured_ns[0] + account->measured_ns[1];
    sample->slices = account->slices;
    if (slicer->schedule.rate > 0 || !account->measured_ns[0] || !account->measured_ns[1])
        return;
    for (size_t half = 0; half < 2; half++)
        sample->half_throughput[half] =
            (double)account->ok[half] * (double)NS_PER_S / (double)account->measured_ns[half];
}

static bool round_measure(struct testbed *testbed, const struct cast *cast, enum phase phase)
{
    const struct plan *plan = &testbed->record->plan;
    struct schedule schedule =
        planner_schedule(plan, phase, testbed->round_key, plan->phases[phase].duration_ns);
    schedule.first_seq = planner_first_seq(plan, testbed->round_number, phase, false);
    schedule.ramp = plan->ramp;
    if (plan->requests > 0) {
        schedule.requests = plan->requests;
        schedule.duration_ns = NEVER;
    }
    struct usage before[ARMS_MAX];
    for (size_t i = 0; i < cast->count; i++)
        testbed_prepare(testbed, cast->arms[i], &schedule, true);
    for (size_t i = 0; i < cast->count; i++)
        before[i] = settle_and_read(testbed, cast->arms[i]);
    struct machine_reading machine_before = round_read_machine(testbed, cast);

    struct slicer slicer;
    slicer_init(&slicer, &schedule, cast, &plan->phases[phase]);
    ticker_set_activity(testbed->ticker, "measuring");
    uint64_t start_ns = clock_now_ns();
    bool is_complete = round_run_slices(testbed, &slicer);
    uint64_t phase_ns = clock_now_ns() - start_ns;

    struct machine_time machine =
        round_machine_time(machine_before, round_read_machine(testbed, cast));
    for (size_t i = 0; i < cast->count; i++) {
        size_t arm = cast->arms[i];
        struct sample *sample = &testbed->round->arms[arm].phases[phase];
        struct usage after = settle_and_read(testbed, arm);
        testbed_collect(testbed, arm, sample);
        sample->usage = meter_difference(&before[i], &after);
        sample->machine = machine;
        sample->start_ns = start_ns - testbed->origin_ns;
        sample->phase_ns = phase_ns;
        /* No figure comes from these once there is an equal load, and they are a third of a file.
         */
        if (phase == PHASE_SATURATION && plan->phases[PHASE_EQUAL_LOAD].is_run)
            sample->service = sample->send_lag = (struct distribution){0};
        round_note_slices(sample, &slicer, arm);
    }
    return testbed_may_go_on(testbed) && is_complete;
}

/* The warm-up is the coming phase's kind of load, with requests of its own. */
static bool round_warm_up(struct testbed *testbed, const struct cast *cast, enum phase phase)
{
    const struct plan *plan = &testbed->record->plan;
    if (plan->warmup_ns == 0)
        return true;
    ticker_set_activity(testbed->ticker, "warming up");
    struct schedule schedule = planner_schedule(
        plan, phase, random_at(testbed->round_key, STREAM_WARMUP), plan->warmup_ns);
    schedule.first_seq = planner_first_seq(plan, testbed->round_number, phase, true);
    for (size_t i = 0; i < cast->count; i++)
        testbed_prepare(testbed, cast->arms[i], &schedule, false);
    struct slicer slicer;
    slicer_init(&slicer, &schedule, cast,
                &(struct phase_plan){true, plan->warmup_ns, plan->phases[phase].slice_ns});
    testbed->is_warming = true;
    bool goes_on = round_run_slices(testbed, &slicer);
    testbed->is_warming = false;
    return goes_on;
}

/* The hooks lie outside every reading of the clock and of the servers. */
static bool round_run_phase(struct testbed *testbed, const struct cast *cast, enum phase phase)
{
    bool goes_on =
        hooks_run(testbed, cast, HOOK_BEFORE_PHASE, phase) && round_measure(testbed, cast, phase);
    return hooks_run(testbed, cast, HOOK_AFTER_PHASE, phase) && goes_on;
}

static bool round_run_phases(struct testbed *testbed, const struct cast *cast)
{
    const struct plan *plan = &testbed->record->plan;
    bool has_entered = false;
    bool goes_on = true;
    for (enum phase phase = 0; goes_on && phase < PHASE_COUNT; phase++) {
        if (!plan->phases[phase].is_run)
            continue;
        if (!has_entered)
            goes_on = testbed_enter(testbed, cast) && round_warm_up(testbed, cast, phase);
        goes_on = goes_on && round_run_phase(testbed, cast, phase);
        has_entered = goes_on && !planner_is_cold(plan);
        if (!has_entered)
            goes_on &= testbed_leave(testbed, cast);
    }
    return has_entered ? testbed_leave(testbed, cast) : goes_on;
}

static bool round_play(struct testbed *testbed, const struct cast *cast)
{
    if (!testbed_may_go_on(testbed))
        return false;
    ticker_set_activity(testbed->ticker, "starting");
    bool goes_on =
        hooks_run(testbed, cast, HOOK_BEFORE_ROUND, PHASE_COUNT) && round_run_phases(testbed, cast);
    return hooks_run(testbed, cast, HOOK_AFTER_ROUND, PHASE_COUNT) && goes_on;
}

bool round_run(struct testbed *testbed)
{
    struct result_case *record = testbed->record;
    struct round *round = result_add_round(record, testbed->arena);
    testbed_begin_round(testbed, round, testbed->round_number + 1);
    struct cast casts[ARMS_MAX];
    size_t count = testbed_casts(testbed, casts);
    round->is_complete = true;
    for (size_t i = 0; i < count && round->is_complete; i++)
        round->is_complete = round_play(testbed, &casts[i]);
    blame_check(testbed);
    return round->is_complete;
}

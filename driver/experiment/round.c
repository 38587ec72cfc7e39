#include "driver/experiment/round.h"

#include <math.h>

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

static struct machine_reading round_read_machine(const struct stage *stage, const struct cast *cast)
{
    const struct pinning *pinning = &stage->pinning;
    struct cpus cpus = pinning->usable;
    if (cpus_count(&pinning->driver) > 0 && cpus_count(&pinning->server) > 0) {
        cpus = pinning->server;
        for (unsigned i = 0; i < pinning->threads; i++)
            cpus_add(&cpus, cpus_nth(&pinning->driver, i));
    }
    struct machine_reading reading = {host_read_times(&cpus),
                                      (double)clock_read_ns(CLOCK_PROCESS_CPUTIME_ID)};
    for (size_t i = 0; i < cast->count; i++)
        reading.own_ns += stage_peek_cpu_ns(stage, cast->arms[i]);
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

static bool round_run_slices(struct stage *stage, struct slicer *slicer)
{
    struct load_slice slice;
    bool goes_on = true;
    while (goes_on && slicer_next(slicer, &slice)) {
        struct load_progress progress;
        goes_on = stage_run_slice(stage, slice, &progress);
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

static bool round_measure(struct stage *stage, const struct cast *cast, enum phase phase)
{
    const struct plan *plan = &stage->record->plan;
    struct schedule schedule =
        planner_schedule(plan, phase, stage->round_key, plan->phases[phase].duration_ns);
    schedule.first_seq = planner_first_seq(plan, stage->record->round_count, phase, false);
    schedule.ramp = plan->ramp;
    if (plan->requests > 0) {
        schedule.requests = plan->requests;
        schedule.duration_ns = NEVER;
    }
    struct usage before[ARMS_MAX];
    for (size_t i = 0; i < cast->count; i++)
        stage_prepare(stage, cast->arms[i], &schedule, true);
    for (size_t i = 0; i < cast->count; i++)
        before[i] = settle_and_read(stage, cast->arms[i]);
    struct machine_reading machine_before = round_read_machine(stage, cast);

    struct slicer slicer;
    slicer_init(&slicer, &schedule, cast, &plan->phases[phase]);
    ticker_set_activity(stage->ticker, "measuring");
    uint64_t start_ns = clock_now_ns();
    bool is_complete = round_run_slices(stage, &slicer);
    uint64_t phase_ns = clock_now_ns() - start_ns;

    struct machine_time machine =
        round_machine_time(machine_before, round_read_machine(stage, cast));
    for (size_t i = 0; i < cast->count; i++) {
        size_t arm = cast->arms[i];
        struct sample *sample = &stage->round->arms[arm].phases[phase];
        struct usage after = settle_and_read(stage, arm);
        stage_collect(stage, arm, sample);
        sample->usage = meter_difference(&before[i], &after);
        sample->machine = machine;
        sample->start_ns = start_ns - stage->origin_ns;
        sample->phase_ns = phase_ns;
        /* No figure comes from these once there is an equal load, and they are a third of a file.
         */
        if (phase == PHASE_SATURATION && plan->phases[PHASE_EQUAL_LOAD].is_run)
            sample->service = sample->send_lag = (struct distribution){0};
        round_note_slices(sample, &slicer, arm);
    }
    return stage_may_go_on(stage) && is_complete;
}

/* The warm-up is the coming phase's kind of load, with requests of its own. */
static bool round_warm_up(struct stage *stage, const struct cast *cast, enum phase phase)
{
    const struct plan *plan = &stage->record->plan;
    if (plan->warmup_ns == 0)
        return true;
    ticker_set_activity(stage->ticker, "warming up");
    struct schedule schedule =
        planner_schedule(plan, phase, random_at(stage->round_key, STREAM_WARMUP), plan->warmup_ns);
    schedule.first_seq = planner_first_seq(plan, stage->record->round_count, phase, true);
    for (size_t i = 0; i < cast->count; i++)
        stage_prepare(stage, cast->arms[i], &schedule, false);
    struct slicer slicer;
    slicer_init(&slicer, &schedule, cast,
                &(struct phase_plan){true, plan->warmup_ns, plan->phases[phase].slice_ns});
    return round_run_slices(stage, &slicer);
}

/* The hooks lie outside every reading of the clock and of the servers. */
static bool round_run_phase(struct stage *stage, const struct cast *cast, enum phase phase)
{
    bool goes_on =
        hooks_run(stage, cast, HOOK_BEFORE_PHASE, phase) && round_measure(stage, cast, phase);
    return hooks_run(stage, cast, HOOK_AFTER_PHASE, phase) && goes_on;
}

static bool round_run_phases(struct stage *stage, const struct cast *cast)
{
    const struct plan *plan = &stage->record->plan;
    bool is_on_stage = false;
    bool goes_on = true;
    for (enum phase phase = 0; goes_on && phase < PHASE_COUNT; phase++) {
        if (!plan->phases[phase].is_run)
            continue;
        if (!is_on_stage)
            goes_on = stage_enter(stage, cast) && round_warm_up(stage, cast, phase);
        goes_on = goes_on && round_run_phase(stage, cast, phase);
        is_on_stage = goes_on && !planner_is_cold(plan);
        if (!is_on_stage)
            goes_on &= stage_leave(stage, cast);
    }
    return is_on_stage ? stage_leave(stage, cast) : goes_on;
}

static bool round_play(struct stage *stage, const struct cast *cast)
{
    if (!stage_may_go_on(stage))
        return false;
    ticker_set_activity(stage->ticker, "starting");
    bool goes_on =
        hooks_run(stage, cast, HOOK_BEFORE_ROUND, PHASE_COUNT) && round_run_phases(stage, cast);
    return hooks_run(stage, cast, HOOK_AFTER_ROUND, PHASE_COUNT) && goes_on;
}

bool round_run(struct stage *stage)
{
    struct result_case *record = stage->record;
    struct round *round = result_add_round(record, stage->arena);
    stage_begin_round(stage, round, (uint32_t)record->round_count);
    struct cast casts[ARMS_MAX];
    size_t count = stage_casts(stage, casts);
    round->is_complete = true;
    for (size_t i = 0; i < count && round->is_complete; i++)
        round->is_complete = round_play(stage, &casts[i]);
    return round->is_complete;
}

#include "driver/experiment/stage.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "compare/result/mask.h"
#include "driver/experiment/hooks.h"
#include "driver/experiment/launch.h"
#include "driver/experiment/planner.h"
#include "driver/experiment/probe.h"
#include "driver/load/clock.h"
#include "scenarios/base/random.h"

#define CRASH_NOTICE_NS (100 * NS_PER_MS)

bool stage_open(struct stage *stage, struct error *error)
{
    const struct scenario *scenario = stage->scenario;
    if (!pinning_choose(&stage->pinning, scenario, error))
        return false;
    struct load_setup setup = {
        .scenario = scenario,
        .threads = stage->pinning.threads,
        .cpus = stage->pinning.driver,
        .may_spin = cpus_count(&stage->pinning.usable) > stage->pinning.threads,
        .pulse = ticker_pulse(stage->ticker),
        .stop_descriptor = stage->stop_descriptor,
    };
    stage->load = load_create(&setup, error);
    if (stage->load && scenario->ready.path)
        stage->probe = probe_create(&setup, error);
    return stage->load && (stage->probe || !scenario->ready.path);
}

void stage_close(struct stage *stage)
{
    probe_destroy(stage->probe);
    load_destroy(stage->load);
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        launch_take_down(stage, arm);
    hooks_close(stage);
}

void stage_begin_round(struct stage *stage, struct round *round, uint32_t number)
{
    stage->round = round;
    stage->round_number = number;
    stage->round_key = random_at(stage->record->plan.seed, number);
}

size_t stage_casts(const struct stage *stage, struct cast casts[ARMS_MAX])
{
    size_t arm_count = stage->record->arm_count;
    size_t first = random_at(stage->round_key, STREAM_LAUNCH) % arm_count;
    enum turns turns = stage->record->plan.turns;
    /* An arm that refills at rest goes from its warm-up through its phases without one. */
    bool is_one_by_one = turns == TURNS_EXCLUSIVE || turns == TURNS_REFILLS;
    casts[0] = casts[1] = (struct cast){0};
    for (size_t i = 0; i < arm_count; i++) {
        struct cast *cast = &casts[is_one_by_one ? i : 0];
        cast->arms[cast->count++] = (first + i) % arm_count;
    }
    return is_one_by_one ? arm_count : 1;
}

/* ---- What can end a round ---- */

void stage_warn(const struct stage *stage, const char *message)
{
    struct mask mask = {0};
    mask_add_scenario(&mask, stage->scenario);
    stage->observer->on_warning(mask_string(&mask, MASK_TEXT, message, &mask.arena));
    mask_free(&mask);
}

bool stage_fail(struct stage *stage, const struct error *error)
{
    stage->record->ending = ENDING_FAILED;
    stage->record->failure = arena_string(stage->arena, error->message);
    return false;
}

bool stage_condemn(struct stage *stage, size_t arm, enum fate fate, const char *detail)
{
    struct round_arm *record = &stage->round->arms[arm];
    record->fate = fate;
    record->fate_detail = arena_string(stage->arena, detail);
    if (stage->contenders[arm].server) {
        struct text log = {0};
        server_log_tail(stage->contenders[arm].server, &log);
        record->log_tail = arena_string(stage->arena, log.bytes);
        text_free(&log);
    }
    return false;
}

bool stage_has_a_fate(const struct stage *stage)
{
    return stage->round->arms[0].fate != FATE_RAN || stage->round->arms[1].fate != FATE_RAN;
}

bool stage_await_stop(const struct stage *stage, uint64_t time_ns)
{
    struct pollfd stop = {.fd = stage->stop_descriptor, .events = POLLIN};
    struct timespec timeout = clock_timespec(time_ns);
    return ppoll(&stop, 1, &timeout, NULL) > 0;
}

void stage_sleep(const struct stage *stage, uint64_t time_ns)
{
    stage_await_stop(stage, time_ns);
}

bool stage_may_go_on(struct stage *stage)
{
    bool all_alive = true;
    for (size_t arm = 0; arm < stage->record->arm_count; arm++) {
        struct contender *contender = &stage->contenders[arm];
        struct error how;
        if (contender->is_up && contender->server && server_exited(contender->server, &how))
            all_alive = stage_condemn(stage, arm, FATE_CRASHED, how.message);
    }
    if (stage->record->ending == ENDING_FAILED)
        return false;
    if (stage_await_stop(stage, 0))
        stage->record->ending = ENDING_INTERRUPTED;
    else if (clock_now_ns() >= stage->deadline_ns)
        stage->record->ending = ENDING_MAX_TIME;
    return all_alive && stage->record->ending == ENDING_NONE;
}

/* ---- Load ---- */

void stage_wake(struct stage *stage, size_t arm)
{
    if (!stage->record->plan.pause_resting)
        return;
    for (size_t other = 0; other < stage->record->arm_count; other++) {
        struct contender *resting = &stage->contenders[other];
        if (other != arm && resting->server && !resting->is_paused) {
            server_pause(resting->server);
            resting->is_paused = true;
        }
    }
    struct contender *contender = &stage->contenders[arm];
    if (contender->is_paused)
        server_resume(contender->server);
    contender->is_paused = false;
}

double stage_peek_cpu_ns(const struct stage *stage, size_t arm)
{
    struct meter *meter = stage->contenders[arm].meter;
    return meter && strcmp(meter_source(meter), "prometheus") != 0 ? meter_read_cpu_ns(meter) : NAN;
}

static struct load_contact stage_contact(struct stage *stage, size_t arm,
                                         const struct schedule *schedule, bool is_measured)
{
    const struct contender *contender = &stage->contenders[arm];
    struct load_phase phase = {arm, contender->addresses, contender->port, *schedule, is_measured};
    stage_wake(stage, arm);
    return load_prepare(stage->load, &phase);
}

void stage_prepare(struct stage *stage, size_t arm, const struct schedule *schedule,
                   bool is_measured)
{
    stage_contact(stage, arm, schedule, is_measured);
}

bool stage_run_slice(struct stage *stage, struct load_slice slice, struct load_progress *progress)
{
    stage_wake(stage, slice.arm);
    slice.deadline_ns = stage->deadline_ns;
    *progress = load_run_slice(stage->load, &slice);
    stage->contenders[slice.arm].has_failed_requests = progress->ended > progress->ok;
    if (!stage_may_go_on(stage))
        return false;
    if (progress->was_cut_short)
        return stage_condemn(stage, slice.arm, FATE_UNREACHABLE, "it stopped taking connections");
    return true;
}

void stage_collect(struct stage *stage, size_t arm, struct sample *sample)
{
    struct tally *tally =
        tally_create(stage->scenario->request_count, stage->scenario->load.ramp.count);
    load_collect(stage->load, arm, tally);
    sample_pack(sample, tally, stage->arena);
    free(tally);
}

/* The first requests are made all the same, so that the result counts and explains their errors. */
static bool stage_record_unreached(struct stage *stage, size_t arm, enum phase phase,
                                   const struct setback *setback)
{
    struct load_slice slice = {arm, {0, NEVER, NEVER}, true, stage->deadline_ns};
    struct sample *sample = &stage->round->arms[arm].phases[phase];
    uint64_t measured_ns = load_run_slice(stage->load, &slice).measured_ns;
    stage_collect(stage, arm, sample);
    sample->measured_ns = measured_ns;
    stage->contenders[arm].has_failed_requests = true;
    if (!stage_may_go_on(stage))
        return false;
    if (!setback->is_drivers)
        return stage_condemn(stage, arm, FATE_UNREACHABLE, setback->cause);
    struct error error;
    error_set(&error, "the driver could not open a connection: %s", setback->cause);
    return stage_fail(stage, &error);
}

static bool stage_connect(struct stage *stage, size_t arm)
{
    const struct plan *plan = &stage->record->plan;
    enum phase phase = planner_first_phase(plan);
    struct schedule schedule = planner_schedule(plan, phase, stage->round_key, NS_PER_S);
    schedule.requests = plan->requests ? plan->requests : NEVER;
    struct load_contact contact = stage_contact(stage, arm, &schedule, false);
    if (!stage_may_go_on(stage))
        return false;
    if (!contact.is_made)
        return stage_record_unreached(stage, arm, phase, &contact.setback);
    launch_meter(stage, arm, &contact.address);
    struct contender *contender = &stage->contenders[arm];
    if (!contender->is_identified)
        meter_identify(contender->meter, &stage->scenario->arms[arm], &stage->record->arms[arm],
                       stage->arena);
    contender->is_identified = true;
    return true;
}

bool stage_enter(struct stage *stage, const struct cast *cast)
{
    if (!stage_may_go_on(stage))
        return false;
    for (size_t i = 0; i < cast->count; i++) {
        stage_wake(stage, cast->arms[i]);
        if (!stage->contenders[cast->arms[i]].is_up && !launch_bring_up(stage, cast->arms[i]))
            return false;
    }
    size_t first = random_at(stage->round_key, STREAM_CONNECT) % ARMS_MAX;
    for (size_t i = 0; i < cast->count; i++)
        if (!stage_connect(stage, cast->arms[(first + i) % cast->count]))
            return false;
    return true;
}

/* A dying server drops its connections a moment before it can be seen to have exited. */
static bool stage_has_crashed(struct stage *stage, size_t arm)
{
    struct contender *contender = &stage->contenders[arm];
    uint64_t end_ns = clock_now_ns() + (contender->has_failed_requests ? CRASH_NOTICE_NS : 0);
    struct error how;
    while (contender->is_up && contender->server) {
        if (server_exited(contender->server, &how))
            return !stage_condemn(stage, arm, FATE_CRASHED, how.message);
        if (clock_now_ns() >= end_ns || stage_await_stop(stage, NS_PER_MS))
            break;
    }
    return false;
}

bool stage_leave(struct stage *stage, const struct cast *cast)
{
    bool all_alive = true;
    for (size_t i = 0; i < cast->count; i++) {
        size_t arm = cast->arms[i];
        stage_wake(stage, arm);
        all_alive &= !stage_has_crashed(stage, arm);
        load_disconnect(stage->load, arm);
        if (stage->record->plan.restarts)
            launch_take_down(stage, arm);
    }
    return all_alive;
}

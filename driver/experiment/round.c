#include "driver/experiment/round.h"

#include <math.h>

#include "driver/experiment/blame.h"
#include "driver/experiment/hooks.h"
#include "driver/experiment/planner.h"
#include "driver/experiment/slicer.h"
#include "driver/experiment/together.h"
#include "scenarios/base/random.h"

static struct rest_terms round_rest_terms(const struct testbed *testbed)
{
    uint64_t deadline_ns = testbed->end.ending == ENDING_NONE ? testbed->deadline_ns : 0;
    return (struct rest_terms){&testbed->plan, testbed->round_number, deadline_ns};
}

/* A server's totals, once it has finished the work that it put off. */
static struct usage round_read_usage(struct testbed *testbed, size_t arm)
{
    testbed_wake(testbed, arm);
    return testbed->host->ops->read_at_rest(testbed->host, arm, round_rest_terms(testbed));
}

/* NULL if there are none, or the page cannot be read. Serving it costs CPU, so this comes outside
 * the readings of that. */
static double *round_read_counters(struct testbed *testbed, size_t arm, enum phase phase)
{
    size_t count = testbed->scenario->rules.counters.count;
    if (!count || phase != plan_cost_phase(&testbed->plan) || testbed->end.ending != ENDING_NONE)
        return NULL;
    testbed_wake(testbed, arm);
    double *totals = arena_allocate(testbed->arena, count, sizeof *totals);
    return testbed->host->ops->read_counters(testbed->host, arm, totals) ? totals : NULL;
}

static void round_note_counters(struct testbed *testbed, size_t arm, enum phase phase,
                                const double *before)
{
    struct sample *sample = &testbed->round->arms[arm].phases[phase];
    sample->counters = before ? round_read_counters(testbed, arm, phase) : NULL;
    if (!before || !sample->counters)
        return;
    sample->counter_count = testbed->scenario->rules.counters.count;
    for (size_t i = 0; i < sample->counter_count; i++) {
        /* Many libraries list a series only once it has counted something. */
        double rise = sample->counters[i] - (isnan(before[i]) ? 0 : before[i]);
        sample->counters[i] = rise >= 0 ? rise : NAN;
    }
}

static struct machine_time machine_time_since(struct server_host *host, struct machine_time before)
{
    struct machine_time now = host->ops->read_machine(host);
    double foreign_ns = now.foreign_ns - before.foreign_ns;
    return (struct machine_time){now.total_ns - before.total_ns, now.stolen_ns - before.stolen_ns,
                                 foreign_ns < 0 ? 0 : foreign_ns};
}

static bool round_run_slices(struct testbed *testbed, struct slicer *slicer)
{
    struct slice slice;
    bool goes_on = true;
    while (goes_on && slicer_next(slicer, &slice)) {
        struct slice_outcome outcome;
        goes_on = testbed_run_slice(testbed, slice, &outcome);
        slicer_note(slicer, slice.arm, &outcome);
        if (goes_on && slicer_has_finished(slicer, slice.arm))
            testbed->host->ops->load_ended(testbed->host, slice.arm, round_rest_terms(testbed));
    }
    return goes_on;
}

static void round_note_slices(struct sample *sample, const struct slicer *slicer, size_t arm,
                              const struct plan *plan)
{
    const struct slicer_arm *account = &slicer->arms[arm];
    sample->measured_ns = account->measured_ns[0] + account->measured_ns[1];
    sample->slices = account->slices;
    sample->waiting_ns = plan->think_ns > 0 ? account->waiting_ns : 0;
    /* Users who think start in step, so their halves differ on any server. */
    if (slicer->schedule.rate > 0 || plan->think_ns > 0 || !account->measured_ns[0] ||
        !account->measured_ns[1])
        return;
    for (size_t half = 0; half < 2; half++)
        sample->half_throughput[half] =
            (double)account->ok[half] * (double)NS_PER_S / (double)account->measured_ns[half];
}

static bool round_measure(struct testbed *testbed, const struct arm_group *group, enum phase phase)
{
    const struct plan *plan = &testbed->plan;
    struct schedule schedule =
        planner_schedule(plan, phase, testbed->round_key, plan->phases[phase].duration_ns);
    schedule.first_seq = planner_first_seq(plan, testbed->round_number, phase, false);
    schedule.ramp = plan->ramp;
    if (plan->requests > 0) {
        schedule.requests = plan->requests;
        schedule.duration_ns = NEVER;
    }
    struct usage before[ARMS_MAX];
    const double *counters_before[ARMS_MAX];
    for (size_t i = 0; i < group->count; i++) {
        counters_before[i] = round_read_counters(testbed, group->arms[i], phase);
        testbed_prepare(testbed, group->arms[i], &schedule, true);
    }
    for (size_t i = 0; i < group->count; i++)
        before[i] = round_read_usage(testbed, group->arms[i]);
    struct machine_time machine_before = testbed->host->ops->read_machine(testbed->host);

    struct slicer slicer;
    slicer_init(&slicer, &schedule, group, &plan->phases[phase]);
    ticker_set_activity(testbed->ticker, "measuring");
    uint64_t start_ns = testbed_now_ns(testbed);
    bool is_complete = round_run_slices(testbed, &slicer);
    uint64_t phase_ns = testbed_now_ns(testbed) - start_ns;

    struct machine_time machine = machine_time_since(testbed->host, machine_before);
    for (size_t i = 0; i < group->count; i++) {
        size_t arm = group->arms[i];
        struct sample *sample = &testbed->round->arms[arm].phases[phase];
        struct usage after = round_read_usage(testbed, arm);
        testbed_collect(testbed, arm, sample);
        sample->usage = usage_difference(&before[i], &after);
        sample->machine = machine;
        sample->start_ns = start_ns - testbed->origin_ns;
        sample->phase_ns = phase_ns;
        /* Times are then taken from the equal load, and these would be a third of the result. */
        if (phase == PHASE_SATURATION && plan->phases[PHASE_EQUAL_LOAD].is_run)
            sample->service = sample->send_lag = (struct distribution){0};
        round_note_slices(sample, &slicer, arm, plan);
    }
    for (size_t i = 0; i < group->count; i++)
        round_note_counters(testbed, group->arms[i], phase, counters_before[i]);
    return testbed_may_go_on(testbed) && is_complete;
}

/* The warm-up is the coming phase's kind of load, with requests of its own. */
static bool round_warm_up(struct testbed *testbed, const struct arm_group *group, enum phase phase)
{
    const struct plan *plan = &testbed->plan;
    if (plan->warmup_ns == 0)
        return true;
    ticker_set_activity(testbed->ticker, "warming up");
    struct schedule schedule =
        planner_schedule(plan, phase, random_at(testbed->round_key, STREAM_WARMUP),
                         plan->warmup_requests ? NEVER : plan->warmup_ns);
    schedule.first_seq = planner_first_seq(plan, testbed->round_number, phase, true);
    for (size_t i = 0; i < group->count; i++)
        testbed_prepare(testbed, group->arms[i], &schedule, false);
    struct slicer slicer;
    slicer_init(&slicer, &schedule, group,
                &(struct phase_plan){true, plan->warmup_ns, plan->phases[phase].slice_ns});
    testbed->is_warming = true;
    bool goes_on = plan->warmup_requests
                       ? together_warm_up(testbed) && testbed_finish_journeys(testbed, group)
                       : round_run_slices(testbed, &slicer);
    testbed->is_warming = false;
    return goes_on;
}

/* Both arms are sampled for the whole phase, so that each is billed for what it puts off. */
static bool round_measure_sampled(struct testbed *testbed, const struct arm_group *group,
                                  enum phase phase)
{
    if (!testbed->sampling_period_ns || phase != PHASE_EQUAL_LOAD)
        return round_measure(testbed, group, phase);
    struct server_host *host = testbed->host;
    struct error error;
    size_t begun = 0;
    while (begun < group->count &&
           host->ops->begin_sampling(host, group->arms[begun], testbed->sampling_period_ns, &error))
        begun++;
    bool goes_on = begun == group->count ? round_measure(testbed, group, phase)
                                         : testbed_fail(testbed, &error);
    while (begun > 0)
        host->ops->end_sampling(host, group->arms[--begun]);
    return goes_on;
}

/* The hooks lie outside every reading of the clock and of the servers. */
static bool round_run_phase(struct testbed *testbed, const struct arm_group *group,
                            enum phase phase)
{
    bool goes_on = hooks_run(testbed, group, HOOK_BEFORE_PHASE, phase) &&
                   round_measure_sampled(testbed, group, phase);
    return hooks_run(testbed, group, HOOK_AFTER_PHASE, phase) && goes_on;
}

static bool round_run_phases(struct testbed *testbed, const struct arm_group *group)
{
    const struct plan *plan = &testbed->plan;
    bool is_connected = false;
    bool goes_on = true;
    for (enum phase phase = 0; goes_on && phase < PHASE_COUNT; phase++) {
        if (!plan->phases[phase].is_run)
            continue;
        if (!is_connected)
            goes_on = testbed_enter(testbed, group) && round_warm_up(testbed, group, phase);
        goes_on = goes_on && round_run_phase(testbed, group, phase);
        is_connected = goes_on && !planner_is_cold(plan);
        if (!is_connected)
            goes_on &= testbed_leave(testbed, group);
    }
    return is_connected ? testbed_leave(testbed, group) : goes_on;
}

static bool round_run_group(struct testbed *testbed, const struct arm_group *group)
{
    if (!testbed_may_go_on(testbed))
        return false;
    ticker_set_activity(testbed->ticker, "starting");
    bool goes_on = hooks_run(testbed, group, HOOK_BEFORE_ROUND, PHASE_COUNT) &&
                   round_run_phases(testbed, group);
    return hooks_run(testbed, group, HOOK_AFTER_ROUND, PHASE_COUNT) && goes_on;
}

bool round_run(struct testbed *testbed, struct round *round)
{
    testbed_begin_round(testbed, round, testbed->round_number + 1);
    struct arm_group groups[ARMS_MAX];
    size_t count = testbed_groups(testbed, groups);
    round->is_complete = true;
    for (size_t i = 0; i < count && round->is_complete; i++)
        round->is_complete = round_run_group(testbed, &groups[i]);
    blame_check(testbed);
    return round->is_complete;
}

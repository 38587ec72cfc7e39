#include "driver/experiment/pilot.h"

#include <math.h>

#include "driver/experiment/settle.h"
#include "driver/experiment/steady.h"
#include "driver/experiment/trial.h"
#include "driver/load/clock.h"

#define STEP_MIN_NS (25 * NS_PER_MS)
#define WARMUP_LIMIT_NS (30 * NS_PER_S)
#define SILENT_LIMIT_NS (750 * NS_PER_MS)
#define LOOK_NS (200 * NS_PER_MS)
#define CONTINUOUS_NS (400 * NS_PER_MS)
#define IDLE_QUIET_NS (100 * NS_PER_MS)
#define IDLE_LIMIT_NS NS_PER_S

enum {
    REFILL_TRIALS = 4
};

/* Long enough for several replies on each connection, and for several paced requests. */
static uint64_t pilot_step_ns(const struct trial *trial)
{
    double step_ns = fmax((double)STEP_MIN_NS, 3 * trial_worst_latency_ns(trial));
    if (trial->schedule.rate > 0)
        step_ns = fmax(step_ns, 5 * (double)NS_PER_S / trial->schedule.rate);
    return (uint64_t)fmin(step_ns, 2 * (double)NS_PER_S);
}

/* ---- Warm-up ---- */

static bool pilot_is_warm(const struct trial *trial, const struct curve *curve, uint64_t loaded_ns)
{
    const struct plan *plan = &trial->stage->record->plan;
    if (plan->warmup_ns != TIME_AUTO)
        return loaded_ns >= plan->warmup_ns;
    /* An arm that only fails has nothing to warm up. */
    return curve->count > 0 ? curve_is_steady(curve) : loaded_ns >= SILENT_LIMIT_NS;
}

static bool pilot_warm_up(struct trial *trial)
{
    struct plan *plan = &trial->stage->record->plan;
    const struct cast *cast = &trial->cast;
    uint64_t limit_ns = least(WARMUP_LIMIT_NS, plan->max_time_ns / 12);
    struct curve curves[ARMS_MAX] = {0};
    uint64_t loaded_ns = 0;
    bool goes_on = true;
    bool is_warm = plan->warmup_ns == 0;
    while (goes_on && !is_warm) {
        uint64_t step_ns = pilot_step_ns(trial);
        goes_on = trial_alternate(trial, step_ns, step_ns);
        double longest_ns = fmax(trial->accounts[0].busy_ns, trial->accounts[1].busy_ns);
        loaded_ns += (uint64_t)longest_ns;
        is_warm = true;
        for (size_t i = 0; i < cast->count; i++) {
            const struct trial_account *account = &trial->accounts[cast->arms[i]];
            if (account->ok > 0)
                curve_add(&curves[i], (uint64_t)account->busy_ns, trial_latency_ns(account));
            is_warm &= pilot_is_warm(trial, &curves[i], loaded_ns);
        }
        if (!is_warm && plan->warmup_ns == TIME_AUTO && loaded_ns >= limit_ns)
            is_warm = plan->warmup_gave_up = true;
    }
    for (size_t i = 0; i < cast->count; i++) {
        if (plan->warmup_ns == TIME_AUTO)
            plan->pilot[cast->arms[i]].warmup_ns = (double)curve_warmup_ns(&curves[i]);
        curve_free(&curves[i]);
    }
    return goes_on;
}

/* ---- Speed, and CPU use at rest ---- */

static bool pilot_measure(struct trial *trial)
{
    struct plan *plan = &trial->stage->record->plan;
    /* Cold fixed work speeds up as it goes, so the whole of it is the measure, within reason. */
    uint64_t total_ns = planner_is_cold(plan) ? 10 * LOOK_NS : LOOK_NS;
    if (!trial_alternate(trial, pilot_step_ns(trial), total_ns))
        return false;
    for (size_t i = 0; i < trial->cast.count; i++) {
        const struct trial_account *account = &trial->accounts[trial->cast.arms[i]];
        struct pilot_arm *seen = &plan->pilot[trial->cast.arms[i]];
        if (account->ok == 0)
            continue;
        /* Failures take their share of the load too, so the rate that an arm can bear counts them.
         */
        seen->throughput = (double)account->ended * (double)NS_PER_S / (double)account->measured_ns;
        seen->latency_ns = trial_latency_ns(account);
        if (!plan->pause_resting && account->rest_ns > 0)
            seen->rest_cores = account->rest_cpu_ns / account->rest_ns;
    }
    return true;
}

/* Whether the servers' CPUs overlap, and are too few for one at work, one at rest and the driver.
 */
static bool pilot_finds_cores_shared(const struct trial *trial)
{
    const struct stage *stage = trial->stage;
    const struct plan *plan = &stage->record->plan;
    struct cpus cpus[ARMS_MAX];
    double needed = 0;
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        struct meter *meter = stage->contenders[arm].meter;
        if (!meter || !meter_cpus(meter, &cpus[arm]))
            return false;
        const struct trial_account *account = &trial->accounts[arm];
        needed = fmax(needed, account->busy_cpu_ns / account->busy_ns +
                                  plan->pilot[ARMS_MAX - 1 - arm].rest_cores);
    }
    if (cpus_count(&plan->driver_cpus) == 0 || cpus_overlap(&plan->driver_cpus, &cpus[0]))
        needed += plan->threads;
    return cpus_overlap(&cpus[0], &cpus[1]) &&
           least(cpus_count(&cpus[0]), cpus_count(&cpus[1])) < needed + 1;
}

static bool pilot_check_rest(struct trial *trial)
{
    struct stage *stage = trial->stage;
    struct plan *plan = &stage->record->plan;
    plan->cores_shared = pilot_finds_cores_shared(trial);
    if (!planner_burns_at_rest(plan))
        return true;
    /* Pausing adds noise of its own, so one garbage collection must not bring it on. */
    double first_look[ARMS_MAX] = {plan->pilot[0].rest_cores, plan->pilot[1].rest_cores};
    if (!pilot_measure(trial))
        return false;
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        plan->pilot[arm].rest_cores = fmin(plan->pilot[arm].rest_cores, first_look[arm]);
    if (!planner_burns_at_rest(plan))
        return true;
    plan->pause_resting =
        plan->cores_shared && stage->contenders[0].server && stage->contenders[1].server;
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        if (plan->pilot[arm].rest_cores > REST_CORES_MAX)
            plan->pilot[arm].never_idles = !settle_await(stage, arm, IDLE_QUIET_NS, IDLE_LIMIT_NS);
    return !plan->pause_resting || pilot_measure(trial);
}

/* ---- Arms that refill at rest ---- */

/* Measures how much slower the arm is at the end of a continuous turn than in slices. Noise can
 * make it look so once, so it takes every one of several trials to count. */
static bool pilot_try_refill(struct trial *trial, size_t arm, uint64_t slice_ns, double threshold)
{
    struct pilot_arm *seen = &trial->stage->record->plan.pilot[arm];
    struct trial_account *account = &trial->accounts[arm];
    double sliced_ns = seen->latency_ns;
    for (int trials = 0; trials < REFILL_TRIALS; trials++) {
        if (trials > 0) {
            if (!trial_alternate(trial, slice_ns, LOOK_NS))
                return false;
            sliced_ns = trial_latency_ns(account);
        }
        if (!trial_slice(trial, arm, CONTINUOUS_NS / 2))
            return false;
        *account = (struct trial_account){0};
        if (!trial_slice(trial, arm, CONTINUOUS_NS / 2))
            return false;
        seen->refill = fmin(seen->refill, trial_latency_ns(account) / sliced_ns);
        if (!(seen->refill > threshold))
            break;
    }
    return true;
}

static bool pilot_check_refill(struct trial *trial)
{
    struct plan *plan = &trial->stage->record->plan;
    uint64_t slice_ns = pilot_step_ns(trial);
    /* At a fixed rate, running dry shows as a queue, which dwarfs the noise in a mean latency. */
    double threshold = trial->schedule.rate > 0 ? 3 : 1.08;
    if (plan->turns != TURNS_SLICED || planner_is_cold(plan) || slice_ns > CONTINUOUS_NS / 4)
        return true;
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        if (isnan(plan->pilot[arm].latency_ns))
            continue;
        if (!pilot_try_refill(trial, arm, slice_ns, threshold))
            return false;
        if (plan->pilot[arm].refill > threshold) {
            plan->turns = TURNS_REFILLS;
            plan->pilot[arm].throughput /= plan->pilot[arm].refill;
        }
    }
    return true;
}

/* ---- The pilot as a whole ---- */

static bool pilot_try_pace(struct trial *trial, struct pilot_extras *extras)
{
    struct stage *stage = trial->stage;
    struct plan *plan = &stage->record->plan;
    if (!plan->rate_from_pilot || isnan(trial_worst_latency_ns(trial)))
        return true;
    uint64_t step_ns = pilot_step_ns(trial);
    struct cast cast = trial->cast;
    planner_choose_rate(plan);
    trial_begin(trial, stage, &cast, PHASE_EQUAL_LOAD, NEVER);
    /* The quickest of a few steps, since one stall of the machine would swamp a mean. */
    double latency_ns = NAN;
    for (uint64_t given_ns = 0; given_ns < LOOK_NS / 2; given_ns += step_ns) {
        if (!trial_alternate(trial, step_ns, step_ns))
            return false;
        latency_ns = fmin(latency_ns, trial_worst_latency_ns(trial));
    }
    extras->paced_latency_ns = latency_ns;
    return true;
}

static bool pilot_study(struct stage *stage, const struct cast *cast, struct pilot_extras *extras)
{
    const struct plan *plan = &stage->record->plan;
    struct usage before[ARMS_MAX];
    for (size_t i = 0; i < cast->count; i++)
        before[i] = meter_read(stage->contenders[cast->arms[i]].meter);
    struct trial trial;
    trial_begin(&trial, stage, cast, planner_first_phase(plan),
                planner_is_cold(plan) ? plan->requests : NEVER);
    bool goes_on = pilot_warm_up(&trial) && pilot_measure(&trial);
    if (goes_on && cast->count > 1 && !planner_is_cold(plan))
        goes_on = pilot_check_rest(&trial) && pilot_check_refill(&trial) &&
                  pilot_try_pace(&trial, extras);
    for (size_t i = 0; i < cast->count; i++) {
        struct usage after = meter_read(stage->contenders[cast->arms[i]].meter);
        extras->resolution_ns =
            fmax(extras->resolution_ns, meter_difference(&before[i], &after).resolution_ns);
    }
    return goes_on;
}

static bool pilot_has_a_fate(const struct round *round)
{
    return round->arms[0].fate != FATE_RAN || round->arms[1].fate != FATE_RAN;
}

bool pilot_run(struct stage *stage, struct pilot_extras *extras)
{
    struct result_case *record = stage->record;
    struct result_case scratch = {.arm_count = record->arm_count};
    struct round *round = result_add_round(&scratch, stage->arena);
    round->is_pilot = record->plan.had_pilot = true;
    stage_begin_round(stage, round, 0);

    struct cast casts[ARMS_MAX];
    size_t count = stage_casts(stage, casts);
    bool goes_on = true;
    for (size_t i = 0; i < count && goes_on; i++) {
        goes_on = stage_enter(stage, &casts[i]) && pilot_study(stage, &casts[i], extras);
        uint64_t leaving_ns = clock_now_ns();
        stage_leave(stage, &casts[i]);
        extras->startup_ns += clock_now_ns() - leaving_ns;
    }
    for (size_t arm = 0; arm < record->arm_count; arm++)
        extras->startup_ns += (uint64_t)fmax(0, round->arms[arm].startup_ns);
    if (pilot_has_a_fate(round))
        *result_add_round(record, stage->arena) = *round;
    return goes_on;
}

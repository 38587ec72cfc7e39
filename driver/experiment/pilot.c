#include "driver/experiment/pilot.h"

#include <math.h>
#include <string.h>

#include "driver/experiment/blame.h"
#include "driver/experiment/hooks.h"
#include "driver/experiment/settle.h"
#include "driver/experiment/warmup.h"
#include "driver/load/clock.h"

#define LOOK_NS (200 * NS_PER_MS)
#define CONTINUOUS_NS (400 * NS_PER_MS)
#define IDLE_QUIET_NS (100 * NS_PER_MS)
#define IDLE_LIMIT_NS NS_PER_S

enum {
    REFILL_TRIALS = 6
};

/* ---- Speed, and CPU use at rest ---- */

static bool pilot_measure(struct trial *trial)
{
    struct plan *plan = &trial->testbed->record->plan;
    /* Cold fixed work speeds up as it goes, so the whole of it is the measure, within reason. */
    uint64_t total_ns = planner_is_cold(plan) ? 10 * LOOK_NS : LOOK_NS;
    if (!trial_alternate(trial, trial_step_ns(trial), total_ns))
        return false;
    for (size_t i = 0; i < trial->cast.count; i++) {
        const struct trial_account *account = &trial->accounts[trial->cast.arms[i]];
        struct pilot_arm *seen = &plan->pilot[trial->cast.arms[i]];
        if (account->ok == 0)
            continue;
        /* Failures take their share of the load too, so the rate that an arm can bear counts them.
         */
        seen->throughput = (double)account->ended * (double)NS_PER_S / (double)account->measured_ns;
        seen->latency_ns = account->has_overrun ? NAN : trial_latency_ns(account);
        if (!plan->pause_resting && account->rest_ns > 0)
            seen->rest_cores = account->rest_cpu_ns / account->rest_ns;
    }
    return true;
}

/* Whether the servers' CPUs overlap, and are too few for one at work, one at rest and the driver.
 */
static bool pilot_finds_cores_shared(const struct trial *trial)
{
    const struct testbed *testbed = trial->testbed;
    const struct plan *plan = &testbed->record->plan;
    struct cpus cpus[ARMS_MAX];
    double needed = 0;
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        struct meter *meter = testbed->contenders[arm].meter;
        if (!meter || !meter_cpus(meter, &cpus[arm]))
            return false;
        const struct trial_account *account = &trial->accounts[arm];
        needed = fmax(needed, account->busy_cpu_ns / account->busy_ns +
                                  plan->pilot[ARMS_MAX - 1 - arm].rest_cores);
    }
    if (cpus_count(&plan->driver_cpus) == 0 || cpus_overlap(&plan->driver_cpus, &cpus[0]))
        needed += plan->threads;
    return cpus_overlap(&cpus[0], &cpus[1]) &&
           fmin(cpus_count(&cpus[0]), cpus_count(&cpus[1])) < needed + 1;
}

/* A server in a container, or of another user, may be beyond the reach of the pause. */
static bool pilot_try_pausing(struct trial *trial)
{
    struct plan *plan = &trial->testbed->record->plan;
    if (!pilot_measure(trial))
        return false;
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        const struct trial_account *account = &trial->accounts[arm];
        double allowed = fmax(REST_CORES_MAX, plan->pilot[arm].rest_cores / 2);
        if (account->rest_cpu_ns > allowed * account->rest_ns)
            plan->pause_resting = false;
    }
    return true;
}

static bool pilot_check_rest(struct trial *trial)
{
    struct testbed *testbed = trial->testbed;
    struct plan *plan = &testbed->record->plan;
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
        plan->cores_shared && testbed->contenders[0].server && testbed->contenders[1].server;
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        if (plan->pilot[arm].rest_cores > REST_CORES_MAX)
            plan->pilot[arm].never_idles =
                !settle_await(testbed, arm, IDLE_QUIET_NS, IDLE_LIMIT_NS);
    return !plan->pause_resting || pilot_try_pausing(trial);
}

/* ---- Arms that refill at rest ---- */

/* Measures how much slower the arm is at the end of a continuous turn than in slices. Noise can
 * make it look so once, so it takes every one of several trials to count. */
static bool pilot_try_refill(struct trial *trial, size_t arm, uint64_t slice_ns, double threshold)
{
    struct pilot_arm *seen = &trial->testbed->record->plan.pilot[arm];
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
    struct plan *plan = &trial->testbed->record->plan;
    uint64_t slice_ns = trial_step_ns(trial);
    /* At a fixed rate, running dry shows as a queue, which dwarfs the noise in a mean latency. */
    double threshold = trial->schedule.rate > 0 ? 3 : 1.08;
    bool is_unfair = planner_burns_at_rest(plan) && plan->cores_shared && !plan->pause_resting;
    if (plan->turns != TURNS_SLICED || is_unfair || slice_ns > CONTINUOUS_NS / 4)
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
    struct testbed *testbed = trial->testbed;
    struct plan *plan = &testbed->record->plan;
    if (!plan->rate_from_pilot || isnan(trial_worst_latency_ns(trial)))
        return true;
    uint64_t step_ns = trial_step_ns(trial);
    struct cast cast = trial->cast;
    planner_choose_rate(plan);
    trial_begin(trial, testbed, &cast, PHASE_EQUAL_LOAD, NEVER);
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

/* One process may serve both arms, on two paths or ports. Both meters then read one counter, so
 * a reading of the second lies between two of the first, to the nanosecond. */
static bool pilot_meters_are_one(const struct testbed *testbed)
{
    const struct arm *arms = testbed->scenario->arms;
    if (arms[0].metrics_url && arms[1].metrics_url)
        return !arms[0].start && strcmp(arms[0].metrics_url, arms[1].metrics_url) == 0;
    double before_ns = testbed_peek_cpu_ns(testbed, 0);
    double between_ns = testbed_peek_cpu_ns(testbed, 1);
    return !(arms[0].start && arms[1].start) && before_ns > 0 && before_ns <= between_ns &&
           between_ns <= testbed_peek_cpu_ns(testbed, 0);
}

static void pilot_check_meters(struct testbed *testbed)
{
    if (!pilot_meters_are_one(testbed))
        return;
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        meter_close(testbed->contenders[arm].meter);
        testbed->contenders[arm].meter = NULL;
        testbed->record->arms[arm].cpu_source = NULL;
        testbed->record->arms[arm].cpu_missing =
            "one process serves both arms, so its CPU time belongs to neither";
    }
}

static bool pilot_study(struct testbed *testbed, const struct cast *cast,
                        struct pilot_extras *extras)
{
    const struct plan *plan = &testbed->record->plan;
    if (cast->count > 1)
        pilot_check_meters(testbed);
    struct usage before[ARMS_MAX];
    for (size_t i = 0; i < cast->count; i++)
        before[i] = meter_read(testbed->contenders[cast->arms[i]].meter);
    struct trial trial;
    trial_begin(&trial, testbed, cast, planner_first_phase(plan),
                planner_is_cold(plan) ? plan->requests : NEVER);
    bool goes_on = warmup_run(&trial) && pilot_measure(&trial);
    if (goes_on && cast->count > 1 && !planner_is_cold(plan))
        goes_on = pilot_check_rest(&trial) && pilot_check_refill(&trial) &&
                  pilot_try_pace(&trial, extras);
    for (size_t i = 0; i < cast->count; i++) {
        struct usage after = meter_read(testbed->contenders[cast->arms[i]].meter);
        extras->resolution_ns =
            fmax(extras->resolution_ns, meter_difference(&before[i], &after).resolution_ns);
    }
    return goes_on && warmup_confirm(testbed, cast);
}

static bool pilot_play(struct testbed *testbed, const struct cast *cast,
                       struct pilot_extras *extras)
{
    if (!testbed_may_go_on(testbed))
        return false;
    uint64_t coming_ns = clock_now_ns();
    bool goes_on = hooks_run(testbed, cast, HOOK_BEFORE_ROUND, PHASE_COUNT);
    extras->startup_ns += clock_now_ns() - coming_ns;
    goes_on = goes_on && testbed_enter(testbed, cast) && pilot_study(testbed, cast, extras);
    uint64_t leaving_ns = clock_now_ns();
    goes_on &= testbed_leave(testbed, cast);
    goes_on &= hooks_run(testbed, cast, HOOK_AFTER_ROUND, PHASE_COUNT);
    extras->startup_ns += clock_now_ns() - leaving_ns;
    return goes_on;
}

/* One whole pilot, in a round of its own that is not yet part of the record. */
static bool pilot_attempt(struct testbed *testbed, const struct plan *draft,
                          struct pilot_extras *extras)
{
    struct result_case *record = testbed->record;
    struct result_case scratch = {.arm_count = record->arm_count};
    struct round *round = result_add_round(&scratch, testbed->arena);
    record->plan = *draft;
    round->is_pilot = record->plan.had_pilot = true;
    testbed_begin_round(testbed, round, 0);
    *extras = (struct pilot_extras){NAN, NAN, 0};

    struct cast casts[ARMS_MAX];
    size_t count = testbed_casts(testbed, casts);
    bool goes_on = true;
    for (size_t i = 0; i < count && goes_on; i++)
        goes_on = pilot_play(testbed, &casts[i], extras);
    for (size_t arm = 0; arm < record->arm_count; arm++)
        extras->startup_ns += (uint64_t)fmax(0, round->arms[arm].startup_ns);
    return goes_on;
}

/* The arm that failed in the latest attempt, if it was only one and has no excuse; else ARMS_MAX.
 */
static size_t pilot_lone_failure(const struct testbed *testbed)
{
    const struct round_arm *arms = testbed->round->arms;
    size_t arm = arms[ARM_BASELINE].fate != FATE_RAN ? ARM_BASELINE : ARM_CANDIDATE;
    bool is_lone = arms[arm].fate != FATE_RAN && arms[ARMS_MAX - 1 - arm].fate == FATE_RAN;
    return is_lone && !arms[arm].excuse && testbed->record->ending == ENDING_NONE ? arm : ARMS_MAX;
}

/* Whether a failure came from both servers being up, as when they share a fixed port or a limit on
 * processes. It did if the other arm fails once they start in the other order, or if the same
 * start fails again only when it comes second. */
static bool pilot_finds_clash(struct testbed *testbed, const struct plan *draft)
{
    size_t arm = pilot_lone_failure(testbed);
    if (arm == ARMS_MAX || !draft->restarts || draft->turns == TURNS_ONE_ARM ||
        draft->turns == TURNS_EXCLUSIVE)
        return false;
    bool did_not_start = testbed->round->arms[arm].fate == FATE_NOT_STARTED;
    if (arm == ARM_BASELINE && did_not_start)
        return false;
    struct pilot_extras unused;
    testbed->first_in_pilot = ARM_CANDIDATE;
    bool both_work = pilot_attempt(testbed, draft, &unused);
    testbed->first_in_pilot = ARM_BASELINE;
    if (!both_work || !did_not_start)
        return pilot_lone_failure(testbed) == ARMS_MAX - 1 - arm;
    return !pilot_attempt(testbed, draft, &unused) && pilot_lone_failure(testbed) == arm;
}

static bool pilot_saw_failures(const struct round *round)
{
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        const struct round_arm *seen = &round->arms[arm];
        if (seen->fate != FATE_RAN || seen->unmeasured.failed > 0)
            return true;
    }
    return false;
}

bool pilot_run(struct testbed *testbed, struct pilot_extras *extras)
{
    struct plan draft = testbed->record->plan;
    bool goes_on = pilot_attempt(testbed, &draft, extras);
    struct round *round = testbed->round;
    if (!goes_on && pilot_finds_clash(testbed, &draft)) {
        size_t arm = round->arms[ARM_BASELINE].fate != FATE_RAN ? ARM_BASELINE : ARM_CANDIDATE;
        draft.turns = TURNS_EXCLUSIVE;
        draft.clash = arena_format(testbed->arena, "the %s %s", testbed->scenario->arms[arm].name,
                                   round->arms[arm].fate_detail);
        goes_on = pilot_attempt(testbed, &draft, extras);
        round = testbed->round;
    }
    if (pilot_saw_failures(round)) {
        testbed->round = result_add_round(testbed->record, testbed->arena);
        *testbed->round = *round;
        blame_check(testbed);
    }
    return goes_on;
}

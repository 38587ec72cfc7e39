#include "driver/experiment/warmup.h"

#include <math.h>

#include "driver/experiment/hooks.h"
#include "driver/experiment/planner.h"
#include "driver/experiment/steady.h"
#include "driver/load/clock.h"

#define LIMIT_NS (30 * NS_PER_S)
#define SILENT_LIMIT_NS (750 * NS_PER_MS)
#define COSTLY_NS (40 * NS_PER_MS)

/* An automatic warm-up takes at most this part of `max_time` for each arm. */
enum {
    MAX_TIME_PARTS = 12
};

/* One more slice for each arm, and one more point on its curve. */
static bool warmup_step(struct trial *trial, struct curve curves[ARMS_MAX], uint64_t *loaded_ns)
{
    uint64_t step_ns = trial_step_ns(trial);
    bool goes_on = trial_alternate(trial, step_ns, step_ns);
    *loaded_ns += (uint64_t)fmax(trial->accounts[0].busy_ns, trial->accounts[1].busy_ns);
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        const struct trial_account *account = &trial->accounts[arm];
        if (account->ok > 0)
            curve_add(&curves[arm], (uint64_t)account->busy_ns, trial_latency_ns(account));
    }
    return goes_on;
}

static bool warmup_is_over(const struct trial *trial, const struct curve curves[ARMS_MAX],
                           uint64_t loaded_ns)
{
    struct plan *plan = &trial->testbed->record->plan;
    if (plan->warmup_ns != TIME_AUTO)
        return loaded_ns >= plan->warmup_ns;
    bool is_steady = true;
    for (size_t i = 0; i < trial->cast.count; i++) {
        const struct curve *curve = &curves[trial->cast.arms[i]];
        /* An arm that only fails has nothing to warm up. */
        is_steady &= curve->count > 0 ? curve_is_steady(curve) : loaded_ns >= SILENT_LIMIT_NS;
    }
    if (is_steady || loaded_ns < least(LIMIT_NS, plan->max_time_ns / MAX_TIME_PARTS))
        return is_steady;
    plan->warmup_gave_up = true;
    return true;
}

bool warmup_run(struct trial *trial)
{
    struct plan *plan = &trial->testbed->record->plan;
    struct curve curves[ARMS_MAX] = {0};
    uint64_t loaded_ns = 0;
    bool goes_on = true;
    trial->testbed->is_warming = true;
    while (goes_on && !warmup_is_over(trial, curves, loaded_ns))
        goes_on = warmup_step(trial, curves, &loaded_ns);
    trial->testbed->is_warming = false;
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        if (plan->warmup_ns == TIME_AUTO && curves[arm].count > 0)
            plan->pilot[arm].warmup_ns = (double)curve_warmup_ns(&curves[arm]);
        curve_free(&curves[arm]);
    }
    return goes_on;
}

static bool warmup_time_again(struct trial *trial, size_t arm)
{
    struct pilot_arm *seen = trial->testbed->record->plan.pilot;
    size_t other = ARMS_MAX - 1 - arm;
    struct curve curve = {0};
    bool goes_on = true;
    trial->testbed->is_warming = true;
    for (double loaded_ns = 0; goes_on && loaded_ns < seen[arm].warmup_ns;) {
        uint64_t step_ns = trial_step_ns(trial);
        goes_on = trial_alternate(trial, step_ns, step_ns);
        const struct trial_account *fresh = &trial->accounts[arm];
        double slowdown = trial_latency_ns(&trial->accounts[other]) / seen[other].latency_ns;
        loaded_ns += fresh->busy_ns;
        if (fresh->ok > 0)
            curve_add(&curve, (uint64_t)fresh->busy_ns,
                      trial_latency_ns(fresh) / (isnan(slowdown) ? 1 : slowdown));
        seen[arm].warmup_ns =
            fmin(seen[arm].warmup_ns, curve_time_to_ns(&curve, seen[arm].latency_ns));
    }
    trial->testbed->is_warming = false;
    curve_free(&curve);
    return goes_on;
}

bool warmup_confirm(struct testbed *testbed, const struct cast *cast)
{
    const struct plan *plan = &testbed->record->plan;
    for (size_t i = 0; i < cast->count && plan->restarts && !plan->warmup_gave_up; i++) {
        struct cast fresh = {{cast->arms[i]}, 1};
        if (!(plan->pilot[cast->arms[i]].warmup_ns > (double)COSTLY_NS))
            continue;
        if (!testbed_leave(testbed, &fresh) ||
            !hooks_run(testbed, &fresh, HOOK_AFTER_ROUND, PHASE_COUNT) ||
            !hooks_run(testbed, &fresh, HOOK_BEFORE_ROUND, PHASE_COUNT) ||
            !testbed_enter(testbed, &fresh))
            return false;
        struct trial trial;
        trial_begin(&trial, testbed, cast, planner_first_phase(plan), NEVER);
        if (!warmup_time_again(&trial, cast->arms[i]))
            return false;
    }
    return true;
}

#include "driver/experiment/warmup.h"

#include <math.h>

#include "driver/experiment/hooks.h"
#include "driver/experiment/planner.h"
#include "driver/experiment/steady.h"

#define LIMIT_NS (30 * NS_PER_S)
/* The limit for an arm that has had no success. */
#define FAILING_LIMIT_NS (750 * NS_PER_MS)
/* A warm-up longer than this is worth timing again. */
#define COSTLY_NS (40 * NS_PER_MS)

/* An automatic warm-up takes at most this part of `max_time` for each arm. */
enum {
    MAX_TIME_PARTS = 12
};

/* One more slice for each arm, and one more point on its curve. */
static bool warmup_step(struct pilot_load *load, struct curve curves[ARMS_MAX], uint64_t *loaded_ns)
{
    uint64_t step_ns = pilot_load_step_ns(load);
    bool goes_on = pilot_load_alternate(load, step_ns, step_ns);
    *loaded_ns += (uint64_t)fmax(load->accounts[0].busy_ns, load->accounts[1].busy_ns);
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        const struct pilot_account *account = &load->accounts[arm];
        if (account->ok > 0)
            curve_add(&curves[arm], (uint64_t)account->busy_ns, pilot_load_latency_ns(account));
    }
    return goes_on;
}

static bool warmup_is_over(const struct pilot_load *load, const struct curve curves[ARMS_MAX],
                           uint64_t loaded_ns)
{
    struct plan *plan = &load->testbed->plan;
    if (plan->warmup_ns != TIME_AUTO)
        return loaded_ns >= plan->warmup_ns;
    bool is_steady = true;
    for (size_t i = 0; i < load->group.count; i++) {
        const struct curve *curve = &curves[load->group.arms[i]];
        /* An arm that only fails has nothing to warm up. */
        is_steady &= curve->count > 0 ? curve_is_steady(curve) : loaded_ns >= FAILING_LIMIT_NS;
    }
    if (is_steady || loaded_ns < least(LIMIT_NS, plan->max_time_ns / MAX_TIME_PARTS))
        return is_steady;
    plan->warmup_gave_up = true;
    return true;
}

bool warmup_run(struct pilot_load *load)
{
    struct plan *plan = &load->testbed->plan;
    struct curve curves[ARMS_MAX] = {0};
    uint64_t loaded_ns = 0;
    bool goes_on = true;
    load->testbed->is_warming = true;
    while (goes_on && !warmup_is_over(load, curves, loaded_ns))
        goes_on = warmup_step(load, curves, &loaded_ns);
    load->testbed->is_warming = false;
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        if (plan->warmup_ns == TIME_AUTO && curves[arm].count > 0)
            plan->pilot[arm].warmup_ns = (double)curve_warmup_ns(&curves[arm]);
        curve_free(&curves[arm]);
    }
    return goes_on;
}

static bool warmup_time_again(struct pilot_load *load, size_t arm)
{
    struct pilot_arm *seen = load->testbed->plan.pilot;
    size_t other = ARMS_MAX - 1 - arm;
    struct curve curve = {0};
    bool goes_on = true;
    load->testbed->is_warming = true;
    for (double loaded_ns = 0; goes_on && loaded_ns < seen[arm].warmup_ns;) {
        uint64_t step_ns = pilot_load_step_ns(load);
        goes_on = pilot_load_alternate(load, step_ns, step_ns);
        const struct pilot_account *fresh = &load->accounts[arm];
        double slowdown = pilot_load_latency_ns(&load->accounts[other]) / seen[other].latency_ns;
        loaded_ns += fresh->busy_ns;
        if (fresh->ok > 0)
            curve_add(&curve, (uint64_t)fresh->busy_ns,
                      pilot_load_latency_ns(fresh) / (isnan(slowdown) ? 1 : slowdown));
        seen[arm].warmup_ns =
            fmin(seen[arm].warmup_ns, curve_time_to_ns(&curve, seen[arm].latency_ns));
    }
    load->testbed->is_warming = false;
    curve_free(&curve);
    return goes_on;
}

bool warmup_confirm(struct testbed *testbed, const struct arm_group *group)
{
    const struct plan *plan = &testbed->plan;
    for (size_t i = 0; i < group->count && plan->restarts && !plan->warmup_gave_up; i++) {
        struct arm_group fresh = {{group->arms[i]}, 1};
        if (!(plan->pilot[group->arms[i]].warmup_ns > (double)COSTLY_NS))
            continue;
        if (!testbed_leave(testbed, &fresh) ||
            !hooks_run(testbed, &fresh, HOOK_AFTER_ROUND, PHASE_COUNT) ||
            !hooks_run(testbed, &fresh, HOOK_BEFORE_ROUND, PHASE_COUNT) ||
            !testbed_enter(testbed, &fresh))
            return false;
        struct pilot_load load;
        pilot_load_begin(&load, testbed, group, planner_first_phase(plan), NEVER);
        if (!warmup_time_again(&load, group->arms[i]))
            return false;
    }
    return true;
}

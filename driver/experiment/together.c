#include "driver/experiment/together.h"

#include "driver/experiment/extras.h"

enum {
    WARMUP_STEPS = 16,
    WARMUP_OVERRUN = 4
};

/* Servers may be slow until a time on the clock, which came later in the pilot, where they took
 * turns. So they take turns again until they are as fast as they were there, or as old. */
static bool together_end_by_turns(struct testbed *testbed, uint64_t end_ns)
{
    const struct plan *plan = &testbed->plan;
    struct stretch stretch = {0, plan->phases[PHASE_SATURATION].slice_ns, NEVER};
    for (bool is_warm = false; !is_warm && testbed_now_ns(testbed) < end_ns;) {
        is_warm = true;
        for (size_t arm = 0; arm < ARMS_MAX; arm++) {
            struct slice_outcome outcome;
            if (!testbed_run_slice(testbed, (struct slice){.arm = arm, .stretch = stretch},
                                   &outcome))
                return false;
            double throughput =
                (double)outcome.ended * (double)NS_PER_S / (double)outcome.measured_ns;
            is_warm &= !(WARMUP_ALLOWANCE * throughput < plan->pilot[arm].throughput);
        }
    }
    return true;
}

/* A count of requests takes longer wherever a start is slower to warm up than the pilot's was, as
 * it is on cores that the arms have to share. But it may not take without end. */
bool together_warm_up(struct testbed *testbed)
{
    const struct plan *plan = &testbed->plan;
    uint64_t start_ns = testbed_now_ns(testbed);
    uint64_t end_ns = start_ns + WARMUP_OVERRUN * plan->warmup_ns;
    uint64_t rest_ns = (uint64_t)(plan->warmup_rest * (double)plan->warmup_ns / WARMUP_STEPS);
    uint64_t count = (uint64_t)((double)plan->warmup_requests / plan_steps(plan));
    bool goes_on = true;
    for (uint64_t step = 0; goes_on && step <= WARMUP_STEPS && testbed_now_ns(testbed) < end_ns;
         step++) {
        /* Failures up to a server's first success are excused, so the first step is short. */
        uint64_t requests =
            greatest(count * step / WARMUP_STEPS, plan->users ? plan->users : plan->connections);
        struct stretch stretch = {0, elapsed(testbed_now_ns(testbed), end_ns), requests};
        struct slice slices[ARMS_MAX] = {{.arm = 0, .stretch = stretch},
                                         {.arm = 1, .stretch = stretch}};
        struct slice_outcome outcomes[ARMS_MAX];
        goes_on = testbed_run_together(testbed, slices, rest_ns, outcomes);
    }
    return goes_on && together_end_by_turns(testbed, start_ns + ARMS_MAX * plan->warmup_ns);
}

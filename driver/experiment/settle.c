#include "driver/experiment/settle.h"

#include <math.h>

#include "driver/experiment/planner.h"
#include "driver/load/clock.h"

#define QUIET_NS (3 * NS_PER_MS)
#define QUIET_AFTER_DEFERRING_NS (120 * NS_PER_MS)
#define LIMIT_NS (3 * NS_PER_S)

bool settle_await(struct testbed *testbed, size_t arm, uint64_t quiet_ns, uint64_t limit_ns)
{
    testbed_wake(testbed, arm);
    uint64_t end_ns = clock_now_ns() + limit_ns;
    double before_ns = testbed_peek_cpu_ns(testbed, arm);
    while (!isnan(before_ns) && testbed->record->ending == ENDING_NONE && clock_now_ns() < end_ns) {
        testbed_sleep(testbed, quiet_ns);
        double after_ns = testbed_peek_cpu_ns(testbed, arm);
        if (!(after_ns - before_ns > REST_CORES_MAX / 2 * (double)quiet_ns))
            return true;
        before_ns = after_ns;
    }
    return false;
}

struct usage settle_and_read(struct testbed *testbed, size_t arm)
{
    const struct plan *plan = &testbed->record->plan;
    /* Waiting for a server that never rests would only add to its bill. */
    if (!plan->pilot[arm].never_idles)
        settle_await(testbed, arm,
                     planner_burns_at_rest(plan) ? QUIET_AFTER_DEFERRING_NS : QUIET_NS,
                     plan->had_pilot ? LIMIT_NS : 10 * QUIET_NS);
    return meter_read(testbed->contenders[arm].meter);
}

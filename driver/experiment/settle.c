#include "driver/experiment/settle.h"

#include <math.h>

#include "driver/experiment/planner.h"
#include "driver/load/clock.h"

#define QUIET_NS (3 * NS_PER_MS)
#define QUIET_AFTER_DEFERRING_NS (120 * NS_PER_MS)
#define LIMIT_NS (3 * NS_PER_S)

bool settle_await(struct stage *stage, size_t arm, uint64_t quiet_ns, uint64_t limit_ns)
{
    stage_wake(stage, arm);
    uint64_t end_ns = clock_now_ns() + limit_ns;
    double before_ns = stage_peek_cpu_ns(stage, arm);
    while (!isnan(before_ns) && stage->record->ending == ENDING_NONE && clock_now_ns() < end_ns) {
        stage_sleep(stage, quiet_ns);
        double after_ns = stage_peek_cpu_ns(stage, arm);
        if (!(after_ns - before_ns > REST_CORES_MAX / 2 * (double)quiet_ns))
            return true;
        before_ns = after_ns;
    }
    return false;
}

struct usage settle_and_read(struct stage *stage, size_t arm)
{
    const struct plan *plan = &stage->record->plan;
    /* Waiting for a server that never rests would only add to its bill. */
    if (!plan->pilot[arm].never_idles)
        settle_await(stage, arm, planner_burns_at_rest(plan) ? QUIET_AFTER_DEFERRING_NS : QUIET_NS,
                     plan->had_pilot ? LIMIT_NS : 10 * QUIET_NS);
    return meter_read(stage->contenders[arm].meter);
}

#include "driver/load/lane_state.h"

#define FROZEN_AFTER_NS (50 * NS_PER_MS)

void lane_notice_freeze(struct lane *lane)
{
    uint64_t now_ns = lane_now_ns(lane);
    uint64_t late_ns = elapsed(lane->awake_ns, now_ns);
    if (late_ns < FROZEN_AFTER_NS)
        return;
    bool follows_another = lane->awake_ns - lane->resumed_ns < lane->recorder.timeout_ns;
    lane->frozen_ns = late_ns + (follows_another ? lane->frozen_ns : 0);
    lane->resumed_ns = lane->awake_ns = now_ns;
}

uint64_t lane_deadline_ns(const struct lane *lane, const struct live_request *request)
{
    uint64_t extra_ns = least(lane->frozen_ns, elapsed(request->due_ns, lane->resumed_ns));
    return request->due_ns + lane->recorder.timeout_ns + extra_ns;
}

/* One worker's load on one server. A request's way through it:
 *
 *   pacer --due--> waiting --free stream--> a connection --reply--> recorder
 *                     ^------------ not processed -------/
 *
 * At most connections x streams requests are waiting or under way. A closed loop keeps that many;
 * in an open loop, further requests stay in the schedule and grow late. */
#pragma once

#include "driver/load/lane_state.h"

/* Call once `mix` is set, and `pool` is set up as pool_init() needs, but for its callbacks. */
void lane_init(struct lane *lane, uint32_t streams);
void lane_free(struct lane *lane);

void lane_start(struct lane *lane, const struct slice *slice, uint64_t start_ns,
                struct drain_barrier *barrier);

/* Does whatever is due at the thread's time: timeouts, new connections, new requests. */
void lane_advance(struct lane *lane);

/* Whether it has stopped taking requests, and all that it took have ended. */
static inline bool lane_is_drained(const struct lane *lane)
{
    return lane->pacer.is_stopped && lane_outstanding(lane) == 0;
}

/* One worker's load on one server. A request's way through it:
 *
 *   source -due--> waiting --free stream--> a connection --reply--> recorder
 *                     ^------------ not processed -------/
 *
 * At most connections x streams requests are waiting or under way. A closed loop keeps that many;
 * in an open loop, further requests stay in the schedule and grow late. */
#pragma once

#include "driver/load/lane_state.h"

/* Call once `mix` is set, and `pool` is set up as pool_init() needs, but for its callbacks. With
 * no `users`, there is one for each connection and stream. */
void lane_init(struct lane *lane, uint32_t streams, uint32_t users);
void lane_free(struct lane *lane);

/* The worker at `position` takes its share of the schedule. */
void lane_begin_phase(struct lane *lane, const struct schedule *schedule, uint32_t position);

void lane_start(struct lane *lane, const struct slice *slice, uint64_t start_ns,
                struct drain_barrier *barrier);

/* Call once it is drained. */
struct slice_account lane_end_slice(struct lane *lane);

/* Does whatever is due at the thread's time: timeouts, new connections, new requests. */
void lane_advance(struct lane *lane);

static inline bool lane_takes_requests(const struct lane *lane)
{
    return !lane->pacer.is_stopped || !lane->source.is_done(lane);
}

/* Whether it has stopped taking requests, and all that it took have ended. */
static inline bool lane_is_drained(const struct lane *lane)
{
    return !lane_takes_requests(lane) && lane_outstanding(lane) == 0;
}

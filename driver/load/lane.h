/* One worker's load on one server. A request's way through it:
 *
 *   pacer --due--> waiting --room--> a connection --reply--> recorder
 *                     ^--------- not processed ---/
 *
 * There are connections x streams requests. A closed loop keeps them all in use; in an open loop,
 * requests beyond them stay in the schedule, growing late. */
#pragma once

#include "driver/engine/pacer.h"
#include "driver/engine/recorder.h"
#include "driver/load/mix.h"
#include "driver/load/pool.h"

struct lane {
    struct pool pool; /* first, so that its callback leads back here */
    const struct mix *mix;
    struct pacer pacer;
    struct recorder recorder;
    bool can_drop_bodies;

    struct live_request *requests;
    uint8_t *message_buffers; /* for each request, the mix's `buffer_bytes`; NULL if that is 0 */
    uint32_t request_count;
    struct request_queue unused;
    struct request_queue waiting;
    struct request_queue resends; /* each waits for a connection that is new */

    bool is_unreached; /* the server was never reached: the first failure ends the slice */
    bool is_saturated; /* the worker has no CPU to spare, so a backlog is its own fault */
    uint64_t sweep_ns; /* when something may next have timed out */

    /* If the driver is frozen (stopped, or its machine paused), replies lie unread meanwhile.
     * Whatever was due before such a spell ended gets that much longer. */
    uint64_t awake_ns; /* by when the worker means to look at this lane again */
    uint64_t frozen_ns, thawed_ns;
};

/* Call once `mix` is set, and `pool` is set up as pool_init() needs, but for its callbacks. */
void lane_init(struct lane *lane, uint32_t streams);
void lane_free(struct lane *lane);

void lane_start(struct lane *lane, const struct slice *slice, uint64_t start_ns,
                struct drain_barrier *barrier);

/* Does whatever is due at the thread's time: timeouts, new connections, new requests. */
void lane_advance(struct lane *lane);

/* Takes no more requests. Those that are already due and still in the schedule are dropped. */
void lane_stop(struct lane *lane);

/* Ends every request that is waiting or under way, as interrupted. */
void lane_abandon(struct lane *lane);

/* For session_context_create(). */
exchange_callback lane_on_exchange_end;

static inline uint32_t lane_outstanding(const struct lane *lane)
{
    return lane->request_count - lane->unused.count;
}

static inline bool lane_is_drained(const struct lane *lane)
{
    return lane->pacer.is_stopped && lane_outstanding(lane) == 0;
}

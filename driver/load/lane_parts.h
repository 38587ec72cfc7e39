/* What the files of a lane share: lane.c sends, completion.c ends requests, timeouts.c watches
 * their deadlines, and backlog.c deals with an open loop's backlog. */
#pragma once

#include "driver/load/lane.h"
#include "driver/os/clock.h"

static inline struct lane *lane_of(const struct connection *connection)
{
    return (struct lane *)((char *)connection->route - offsetof(struct lane, pool.route));
}

static inline uint64_t lane_now_ns(const struct lane *lane)
{
    return lane->pool.route.context->now_ns;
}

/* The next request that is waiting to be sent, or NULL. */
static inline struct live_request *lane_pop_unsent(struct lane *lane)
{
    return request_queue_pop(lane->resends.first ? &lane->resends : &lane->waiting);
}

/* An unused request, filled in with the next request that is due; or NULL. */
struct live_request *lane_take_one(struct lane *lane);

/* Takes a request off its connection, and returns that. */
struct pooled_connection *lane_detach(struct live_request *request);

/* These record how a request that is in no queue has ended, and free it. */
void lane_fail(struct lane *lane, struct live_request *request, enum error_class class,
               const char *cause);
void lane_drop(struct lane *lane, struct live_request *request, enum driver_fault fault);
/* Its connection did not open, for the reason in the route's failure. */
void lane_fail_unsent(struct lane *lane, struct live_request *request);

void lane_notice_freeze(struct lane *lane);
bool lane_is_overdue_in(struct lane *lane, const struct live_request *request, uint64_t ahead_ns);

static inline bool lane_is_overdue(struct lane *lane, const struct live_request *request)
{
    return lane_is_overdue_in(lane, request, 0);
}

/* Times out whatever is overdue, and sets `sweep_ns`. */
void lane_sweep(struct lane *lane);

/* lane_take_one() for an open loop, which does not send what is already too late. */
struct live_request *lane_take_timely(struct lane *lane);

/* Fails all that is waiting or due, for an open loop with no way to its server. */
void lane_fail_all_unsent(struct lane *lane);

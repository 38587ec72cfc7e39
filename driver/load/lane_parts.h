/* What the files of a lane share: lane.c sends, landing.c ends flights, timeouts.c watches their
 * deadlines, and arrears.c deals with an open loop's backlog. */
#pragma once

#include "driver/load/clock.h"
#include "driver/load/lane.h"

static inline struct lane *lane_of(const struct connection *connection)
{
    return (struct lane *)((char *)connection->route - offsetof(struct lane, pool.route));
}

static inline uint64_t lane_now_ns(const struct lane *lane)
{
    return lane->pool.route.desk->now_ns;
}

/* The next flight that is waiting to be sent, or NULL. */
static inline struct flight *lane_pop_unsent(struct lane *lane)
{
    return flights_pop(lane->resends.first ? &lane->resends : &lane->waiting);
}

/* An unused flight, filled in with the next request that is due; or NULL. */
struct flight *lane_take_one(struct lane *lane);

/* Takes a flight off its connection, and returns that. */
struct member *lane_land(struct flight *flight);

/* These record how a flight that is in no queue has ended, and free it. */
void lane_fail(struct lane *lane, struct flight *flight, enum error_class class, const char *cause);
void lane_drop(struct lane *lane, struct flight *flight, enum driver_fault fault);
/* Its connection did not open, for the reason in the route's setback. */
void lane_strand(struct lane *lane, struct flight *flight);

void lane_notice_freeze(struct lane *lane);
bool lane_is_overdue_in(struct lane *lane, const struct flight *flight, uint64_t ahead_ns);

static inline bool lane_is_overdue(struct lane *lane, const struct flight *flight)
{
    return lane_is_overdue_in(lane, flight, 0);
}

/* Times out whatever is overdue, and sets `sweep_ns`. */
void lane_sweep(struct lane *lane);

/* lane_take_one() for an open loop, which does not send what is already too late. */
struct flight *lane_take_timely(struct lane *lane);

/* Strands all that is waiting or due, for an open loop with no way to its server. */
void lane_strand_all(struct lane *lane);

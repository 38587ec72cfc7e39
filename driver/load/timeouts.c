/* One sweep when the oldest flight is overdue, so that a request arms no timer. */
#include "driver/load/lane_parts.h"

#define FROZEN_AFTER_NS (50 * NS_PER_MS)
#define SWEEP_GAP_NS NS_PER_MS

void lane_notice_freeze(struct lane *lane)
{
    uint64_t now_ns = lane_now_ns(lane);
    uint64_t late_ns = elapsed(lane->awake_ns, now_ns);
    if (late_ns < FROZEN_AFTER_NS)
        return;
    bool follows_another = lane->awake_ns - lane->thawed_ns < lane->recorder.timeout_ns;
    lane->frozen_ns = late_ns + (follows_another ? lane->frozen_ns : 0);
    lane->thawed_ns = lane->awake_ns = now_ns;
}

static uint64_t lane_deadline_ns(const struct lane *lane, const struct flight *flight)
{
    uint64_t excused_ns = least(lane->frozen_ns, elapsed(flight->due_ns, lane->thawed_ns));
    return flight->due_ns + lane->recorder.timeout_ns + excused_ns;
}

bool lane_is_overdue_in(struct lane *lane, const struct flight *flight, uint64_t ahead_ns)
{
    uint64_t then_ns = lane_now_ns(lane) + ahead_ns;
    if (then_ns - flight->due_ns < lane->recorder.timeout_ns)
        return false;
    lane_notice_freeze(lane);
    return then_ns >= lane_deadline_ns(lane, flight);
}

static void lane_recall(struct lane *lane, struct flight *flight)
{
    struct member *member = lane_land(flight);
    struct connection *connection = &member->connection;
    session_abandon(connection->session, &flight->exchange);
    /* A server that has stopped reading would never learn that the streams are free again. */
    if (connection->awaits_room && member->in_flight == 0)
        connection_close(connection);
    connection_flush(connection);
    pool_review(&lane->pool, member);
}

/* NULL for the usual words. A server that answers on one connection alone, again and again, is
 * holding on to it while the others wait to be accepted. */
static const char *lane_explain_timeout(const struct lane *lane, const struct flight *flight)
{
    const struct pool *pool = &lane->pool;
    const struct member *member = flight->member;
    if (pool->served_count != 1 || pool->reuse != REUSE_SEEN || member->replies > 0 ||
        flight->exchange.status)
        return NULL;
    return "no reply within the timeout, while one other connection got replies: if the server "
           "serves one connection at a time, use -c 1 or -H 'Connection: close'";
}

static uint64_t lane_sweep_queue(struct lane *lane, struct flights *queue)
{
    while (queue->first && lane_is_overdue(lane, queue->first))
        lane_fail(lane, flights_pop(queue), ERROR_TIMEOUT, NULL);
    return queue->first ? lane_deadline_ns(lane, queue->first) : NEVER;
}

void lane_sweep(struct lane *lane)
{
    uint64_t now_ns = lane_now_ns(lane);
    bool was_frozen = now_ns - lane->thawed_ns < lane->recorder.timeout_ns;
    uint64_t next_ns = pool_sweep(&lane->pool, was_frozen ? lane->frozen_ns : 0);
    for (uint32_t i = 0; i < lane->flight_count; i++) {
        struct flight *flight = &lane->flights[i];
        if (!flight->member)
            continue;
        if (lane_is_overdue(lane, flight)) {
            const char *cause = lane_explain_timeout(lane, flight);
            lane_recall(lane, flight);
            lane_fail(lane, flight, ERROR_TIMEOUT, cause);
        } else {
            next_ns = least(next_ns, lane_deadline_ns(lane, flight));
        }
    }
    next_ns = least(next_ns, lane_sweep_queue(lane, &lane->resends));
    next_ns = least(next_ns, lane_sweep_queue(lane, &lane->waiting));
    lane->sweep_ns = greatest(next_ns, now_ns + SWEEP_GAP_NS);
}

void lane_abandon(struct lane *lane)
{
    for (uint32_t i = 0; i < lane->flight_count; i++) {
        struct flight *flight = &lane->flights[i];
        if (flight->member) {
            lane_recall(lane, flight);
            lane_drop(lane, flight, FAULT_INTERRUPTED);
        }
    }
    for (struct flight *flight; (flight = lane_pop_unsent(lane));)
        lane_drop(lane, flight, FAULT_INTERRUPTED);
}

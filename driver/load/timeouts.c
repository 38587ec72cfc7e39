#include "driver/load/timeouts.h"

#include "driver/load/completion.h"

#define EXPIRY_GAP_NS NS_PER_MS

static void lane_cancel(struct lane *lane, struct live_request *request)
{
    struct pooled_connection *pooled = lane_detach(request);
    struct connection *connection = &pooled->connection;
    session_abandon(connection->session, &request->exchange);
    /* A server that has stopped reading would never learn that the streams are free again. */
    if (connection->is_send_blocked && pooled->in_flight == 0)
        connection_close(connection);
    connection_flush(connection);
    pool_update(&lane->pool, pooled);
}

/* NULL for the usual cause. A server that answers on one connection alone, again and again, is
 * holding on to it while the others wait to be accepted. */
static const char *lane_explain_timeout(const struct lane *lane, const struct live_request *request)
{
    const struct pool *pool = &lane->pool;
    const struct pooled_connection *pooled = request->pooled;
    if (pool->served_count != 1 || pool->reuse != REUSE_SEEN || pooled->replies > 0 ||
        request->exchange.status)
        return NULL;
    return "no reply within the timeout, while one other connection got replies: if the server "
           "serves one connection at a time, use -c 1 or -H 'Connection: close'";
}

static uint64_t lane_expire_queue(struct lane *lane, struct request_queue *queue)
{
    while (queue->first && lane_is_overdue(lane, queue->first, 0))
        lane_fail(lane, request_queue_pop(queue), ERROR_TIMEOUT, NULL);
    return queue->first ? lane_deadline_ns(lane, queue->first) : NEVER;
}

void lane_expire(struct lane *lane)
{
    uint64_t now_ns = lane_now_ns(lane);
    bool was_frozen = now_ns - lane->resumed_ns < lane->recorder.timeout_ns;
    uint64_t next_ns = pool_expire(&lane->pool, was_frozen ? lane->frozen_ns : 0);
    for (uint32_t i = 0; i < lane->request_count; i++) {
        struct live_request *request = &lane->requests[i];
        if (!request->pooled)
            continue;
        if (lane_is_overdue(lane, request, 0)) {
            const char *cause = lane_explain_timeout(lane, request);
            lane_cancel(lane, request);
            lane_fail(lane, request, ERROR_TIMEOUT, cause);
        } else {
            next_ns = least(next_ns, lane_deadline_ns(lane, request));
        }
    }
    next_ns = least(next_ns, lane_expire_queue(lane, &lane->resends));
    next_ns = least(next_ns, lane_expire_queue(lane, &lane->waiting));
    lane->expiry_ns = greatest(next_ns, now_ns + EXPIRY_GAP_NS);
}

void lane_abandon(struct lane *lane)
{
    for (uint32_t i = 0; i < lane->request_count; i++) {
        struct live_request *request = &lane->requests[i];
        if (request->pooled) {
            lane_cancel(lane, request);
            lane_drop(lane, request, FAULT_INTERRUPTED);
        }
    }
    for (struct live_request *request; (request = lane_pop_unsent(lane));)
        lane_drop(lane, request, FAULT_INTERRUPTED);
}

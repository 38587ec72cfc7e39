#include "driver/load/completion.h"

/* A server that was paused has caught up with its timers this long after a slice began. */
#define WAKING_NS (50 * NS_PER_MS)

enum {
    REFUSALS_MAX = 32,
    LARGE_BODY_BYTES = 24 * 1024
};

void lane_fail(struct lane *lane, struct live_request *request, enum error_class class,
               const char *cause)
{
    recorder_failure(&lane->recorder, request, class, cause, lane_now_ns(lane));
    request_queue_push(&lane->unused, request);
    if (lane->is_unreached)
        pacer_stop(&lane->pacer, lane_now_ns(lane));
}

void lane_drop(struct lane *lane, struct live_request *request, enum driver_fault fault)
{
    recorder_unsent(&lane->recorder, request, fault, lane_now_ns(lane));
    request_queue_push(&lane->unused, request);
    if (lane->is_unreached)
        pacer_stop(&lane->pacer, lane_now_ns(lane));
}

void lane_fail_unsent(struct lane *lane, struct live_request *request)
{
    const struct connection_failure *failure = &lane->pool.route.failure;
    if (failure->is_drivers)
        lane_drop(lane, request, failure->fault);
    else
        lane_fail(lane, request, failure->class, failure->cause);
}

struct pooled_connection *lane_detach(struct live_request *request)
{
    struct pooled_connection *pooled = request->pooled;
    pooled->in_flight--;
    request->pooled = NULL;
    return pooled;
}

static struct connection_use lane_connection_use(const struct lane *lane,
                                                 const struct live_request *request,
                                                 const struct pooled_connection *pooled)
{
    uint64_t start_ns = lane->recorder.start_ns;
    return (struct connection_use){
        .idle_ns = elapsed(pooled->last_reply_ns, request->sent_ns),
        .replies = pooled->replies,
        .follows_rest =
            pooled->last_reply_ns <= start_ns && request->sent_ns < start_ns + WAKING_NS,
    };
}

/* Queues the request for another try, unless the server may have processed or dropped it. */
static bool lane_retry(struct lane *lane, struct live_request *request,
                       const struct pooled_connection *pooled, enum exchange_end end)
{
    bool was_declined = end == EXCHANGE_TURNED_AWAY ||
                        (end == EXCHANGE_REFUSED && request->refusals++ < REFUSALS_MAX);
    bool crossed_close =
        end == EXCHANGE_UNANSWERED && !request->was_resent &&
        message_is_idempotent(request->exchange.message) &&
        keepalive_explains_close(&lane->pool.keepalive, lane_connection_use(lane, request, pooled),
                                 pooled->connection.receipt,
                                 elapsed(request->sent_ns, lane_now_ns(lane)));
    if (!was_declined && !crossed_close)
        return false;
    request->was_resent |= crossed_close;
    /* A new connection takes one resend, and a multiplexed one may have lost many. */
    bool awaits_new_connection = crossed_close && lane->pool.streams <= 1;
    recorder_retry(&lane->recorder, request);
    request_queue_return(awaits_new_connection ? &lane->resends : &lane->waiting, request);
    return true;
}

static void lane_on_failed_exchange(struct lane *lane, struct live_request *request,
                                    struct pooled_connection *pooled, enum exchange_end end,
                                    const char *cause)
{
    const struct connection_failure *failure = &lane->pool.route.failure;
    bool tls_failed = !connection_is_live(&pooled->connection) && failure->class == ERROR_TLS;
    if (!tls_failed && lane_retry(lane, request, pooled, end))
        return;
    /* An open loop's schedule paces the attempts, and a pause would only make requests late. */
    if (pacer_is_open_loop(&lane->pacer))
        pooled->failures = 0;
    if (tls_failed)
        lane_fail(lane, request, ERROR_TLS, failure->cause);
    else
        lane_fail(lane, request, end == EXCHANGE_MALFORMED ? ERROR_PROTOCOL : ERROR_RESET, cause);
}

static void lane_note_reply(struct lane *lane, const struct live_request *request,
                            struct pooled_connection *pooled)
{
    keepalive_note_reply(&lane->pool.keepalive, lane_connection_use(lane, request, pooled));
    lane->pool.served_count += pooled->replies++ == 0;
    pooled->last_reply_ns = lane_now_ns(lane);
    if (pooled->in_flight == 0)
        pooled->connection.sent_bytes = 0;
}

/* An unexpected HTTP status comes before whatever else is wrong with a reply. */
static void lane_record_reply(struct lane *lane, struct live_request *request,
                              enum exchange_end end, const char *cause)
{
    const struct request *definition = &lane->mix->requests[request->mix_index];
    size_t status = least(request->exchange.status, STATUS_LIMIT - 1);
    lane->pool.route.has_large_bodies = request->exchange.body_bytes >= LARGE_BODY_BYTES &&
                                        lane->can_drop_bodies && !definition->expected_body;
    if (end == EXCHANGE_COMPLETE || !definition->expected_statuses[status]) {
        recorder_reply(&lane->recorder, request, definition, lane_now_ns(lane));
    } else {
        lane->recorder.tally->statuses[status]++;
        recorder_failure(&lane->recorder, request,
                         end == EXCHANGE_CALL_FAILED ? ERROR_STATUS : ERROR_CHECK, cause,
                         lane_now_ns(lane));
    }
    request_queue_push(&lane->unused, request);
}

void lane_on_exchange_end(void *owner, struct exchange *exchange, enum exchange_end end,
                          const char *cause)
{
    struct lane *lane = lane_of(owner);
    struct live_request *request = (struct live_request *)exchange;
    struct pooled_connection *pooled = lane_detach(request);
    if (lane_is_overdue(lane, request, 0)) {
        lane_fail(lane, request, ERROR_TIMEOUT, NULL);
    } else if (end == EXCHANGE_COMPLETE || end == EXCHANGE_CALL_FAILED ||
               end == EXCHANGE_UNREADABLE) {
        lane_note_reply(lane, request, pooled);
        lane_record_reply(lane, request, end, cause);
    } else {
        lane_on_failed_exchange(lane, request, pooled, end, cause);
    }
}

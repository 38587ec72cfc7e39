/* How a flight ends: with a reply, with a failure, or back in a queue for another try. */
#include "driver/load/lane_parts.h"

/* A server that was paused has caught up with its timers this long after a slice began. */
#define WAKING_NS (50 * NS_PER_MS)

enum {
    REFUSALS_MAX = 32,
    LARGE_BODY_BYTES = 24 * 1024
};

void lane_fail(struct lane *lane, struct flight *flight, enum error_class class, const char *cause)
{
    recorder_failure(&lane->recorder, flight, class, cause, lane_now_ns(lane));
    flights_push(&lane->unused, flight);
    if (lane->is_unreached)
        pacer_stop(&lane->pacer, lane_now_ns(lane));
}

void lane_drop(struct lane *lane, struct flight *flight, enum driver_fault fault)
{
    recorder_unsent(&lane->recorder, flight, fault, lane_now_ns(lane));
    flights_push(&lane->unused, flight);
    if (lane->is_unreached)
        pacer_stop(&lane->pacer, lane_now_ns(lane));
}

void lane_strand(struct lane *lane, struct flight *flight)
{
    const struct setback *setback = &lane->pool.route.setback;
    if (setback->is_drivers)
        lane_drop(lane, flight, setback->fault);
    else
        lane_fail(lane, flight, setback->class, setback->cause);
}

struct member *lane_land(struct flight *flight)
{
    struct member *member = flight->member;
    member->in_flight--;
    flight->member = NULL;
    return member;
}

static struct wear lane_wear(const struct lane *lane, const struct flight *flight,
                             const struct member *member)
{
    uint64_t start_ns = lane->recorder.start_ns;
    return (struct wear){
        .idle_ns = elapsed(member->heard_ns, flight->sent_ns),
        .replies = member->replies,
        .follows_rest = member->heard_ns <= start_ns && flight->sent_ns < start_ns + WAKING_NS,
    };
}

/* Queues the flight for another try, unless the server may have processed or dropped it. */
static bool lane_retry(struct lane *lane, struct flight *flight, const struct member *member,
                       enum exchange_end end)
{
    bool was_declined = end == EXCHANGE_TURNED_AWAY ||
                        (end == EXCHANGE_REFUSED && flight->refusals++ < REFUSALS_MAX);
    bool crossed_close =
        end == EXCHANGE_UNANSWERED && !flight->was_resent &&
        message_is_idempotent(flight->exchange.message) &&
        keepalive_explains_close(&lane->pool.keepalive, lane_wear(lane, flight, member),
                                 member->connection.receipt,
                                 elapsed(flight->sent_ns, lane_now_ns(lane)));
    if (!was_declined && !crossed_close)
        return false;
    flight->was_resent |= crossed_close;
    /* A new connection takes one resend, and a multiplexed one may have lost many. */
    bool awaits_new_connection = crossed_close && lane->pool.streams <= 1;
    recorder_retry(&lane->recorder, flight);
    flights_return(awaits_new_connection ? &lane->resends : &lane->waiting, flight);
    return true;
}

static void lane_on_mishap(struct lane *lane, struct flight *flight, struct member *member,
                           enum exchange_end end, const char *cause)
{
    const struct setback *setback = &lane->pool.route.setback;
    bool tls_failed = !connection_is_live(&member->connection) && setback->class == ERROR_TLS;
    if (!tls_failed && lane_retry(lane, flight, member, end))
        return;
    /* An open loop's schedule paces the attempts, and a pause would only make requests late. */
    if (pacer_is_open_loop(&lane->pacer))
        member->strikes = 0;
    if (tls_failed)
        lane_fail(lane, flight, ERROR_TLS, setback->cause);
    else
        lane_fail(lane, flight, end == EXCHANGE_MALFORMED ? ERROR_PROTOCOL : ERROR_RESET, cause);
}

static void lane_note_reply(struct lane *lane, const struct flight *flight, struct member *member)
{
    keepalive_note_reply(&lane->pool.keepalive, lane_wear(lane, flight, member));
    lane->pool.served_count += member->replies++ == 0;
    member->heard_ns = lane_now_ns(lane);
    if (member->in_flight == 0)
        member->connection.sent_bytes = 0;
}

/* An unexpected HTTP status comes before whatever else is wrong with a reply. */
static void lane_record_reply(struct lane *lane, struct flight *flight, enum exchange_end end,
                              const char *cause)
{
    const struct request *request = &lane->mix->requests[flight->request];
    size_t status = least(flight->exchange.status, STATUS_LIMIT - 1);
    lane->pool.route.has_large_bodies = flight->exchange.body_bytes >= LARGE_BODY_BYTES &&
                                        lane->can_drop_bodies && !request->expected_body;
    if (end == EXCHANGE_COMPLETE || !request->expected_statuses[status]) {
        recorder_reply(&lane->recorder, flight, request, lane_now_ns(lane));
    } else {
        lane->recorder.tally->statuses[status]++;
        recorder_failure(&lane->recorder, flight,
                         end == EXCHANGE_CALL_FAILED ? ERROR_STATUS : ERROR_CHECK, cause,
                         lane_now_ns(lane));
    }
    flights_push(&lane->unused, flight);
}

void lane_on_exchange_end(void *owner, struct exchange *exchange, enum exchange_end end,
                          const char *cause)
{
    struct lane *lane = lane_of(owner);
    struct flight *flight = (struct flight *)exchange;
    struct member *member = lane_land(flight);
    if (lane_is_overdue(lane, flight)) {
        lane_fail(lane, flight, ERROR_TIMEOUT, NULL);
    } else if (end == EXCHANGE_COMPLETE || end == EXCHANGE_CALL_FAILED ||
               end == EXCHANGE_UNREADABLE) {
        lane_note_reply(lane, flight, member);
        lane_record_reply(lane, flight, end, cause);
    } else {
        lane_on_mishap(lane, flight, member, end, cause);
    }
}

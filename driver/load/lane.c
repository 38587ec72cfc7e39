#include "driver/load/lane.h"

#include <stdlib.h>

#include "driver/load/clock.h"

/* A connection that has carried nothing counts as idle once it is this old. */
#define IDLE_AFTER_NS (100 * NS_PER_MS)
/* A close that comes later than this did not cross the request on the wire: it is the answer. */
#define CROSSING_MAX_NS (500 * NS_PER_MS)
#define FROZEN_AFTER_NS (50 * NS_PER_MS)
#define SWEEP_GAP_NS NS_PER_MS
/* Per second: more than one thread can send, however fast the server. */
#define HOPELESS_RATE 5e6

enum {
    REFUSALS_MAX = 32,
    LARGE_BODY_BYTES = 24 * 1024,
    SHEDS_PER_TURN = 4096, /* so that a hopeless backlog does not keep the loop from its sockets */
    COUNTED_SINGLY_MAX = 256 * SHEDS_PER_TURN,
};

static uint64_t lane_now_ns(const struct lane *lane)
{
    return lane->pool.route.desk->now_ns;
}

static void lane_notice_freeze(struct lane *lane)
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

static bool lane_is_overdue(struct lane *lane, const struct flight *flight)
{
    if (lane_now_ns(lane) - flight->due_ns < lane->recorder.timeout_ns)
        return false;
    lane_notice_freeze(lane);
    return lane_now_ns(lane) >= lane_deadline_ns(lane, flight);
}

/* ---- How a flight ends ---- */

static void lane_fail(struct lane *lane, struct flight *flight, enum error_class class,
                      const char *cause)
{
    recorder_failure(&lane->recorder, flight, class, cause, lane_now_ns(lane));
    flights_push(&lane->unused, flight);
    if (lane->is_unreached)
        pacer_stop(&lane->pacer, lane_now_ns(lane));
}

static void lane_drop(struct lane *lane, struct flight *flight, enum driver_fault fault)
{
    recorder_unsent(&lane->recorder, flight, fault, lane_now_ns(lane));
    flights_push(&lane->unused, flight);
    if (lane->is_unreached)
        pacer_stop(&lane->pacer, lane_now_ns(lane));
}

static struct member *lane_land(struct flight *flight)
{
    struct member *member = flight->member;
    member->in_flight--;
    flight->member = NULL;
    return member;
}

/* The queue in which to wait for another try, or NULL if the server may have processed it. */
static struct flights *lane_retry_queue(struct lane *lane, struct flight *flight,
                                        enum exchange_end end)
{
    if (end == EXCHANGE_TURNED_AWAY ||
        (end == EXCHANGE_REFUSED && flight->refusals++ < REFUSALS_MAX))
        return &lane->waiting;
    if (end == EXCHANGE_UNANSWERED && flight->met_idle_connection && !flight->was_resent &&
        lane_now_ns(lane) - flight->sent_ns < CROSSING_MAX_NS &&
        message_is_idempotent(flight->exchange.message)) {
        flight->was_resent = true;
        /* A new connection takes one resend, and a multiplexed one may have lost many. */
        return lane->pool.streams > 1 ? &lane->waiting : &lane->resends;
    }
    return NULL;
}

static void lane_on_mishap(struct lane *lane, struct flight *flight, const struct member *member,
                           enum exchange_end end, const char *cause)
{
    const struct setback *setback = &lane->pool.route.setback;
    bool tls_failed = !connection_is_live(&member->connection) && setback->class == ERROR_TLS;
    struct flights *queue = tls_failed ? NULL : lane_retry_queue(lane, flight, end);
    if (queue) {
        lane->recorder.tally->requests[flight->request].outcomes.retries++;
        flights_return(queue, flight);
    } else if (tls_failed) {
        lane_fail(lane, flight, ERROR_TLS, setback->cause);
    } else {
        lane_fail(lane, flight, end == EXCHANGE_MALFORMED ? ERROR_PROTOCOL : ERROR_RESET, cause);
    }
}

void lane_on_exchange_end(void *owner, struct exchange *exchange, enum exchange_end end,
                          const char *cause)
{
    struct lane *lane = (struct lane *)((struct connection *)owner)->route;
    struct flight *flight = (struct flight *)exchange;
    struct member *member = lane_land(flight);
    if (lane_is_overdue(lane, flight)) {
        lane_fail(lane, flight, ERROR_TIMEOUT, NULL);
    } else if (end != EXCHANGE_COMPLETE) {
        lane_on_mishap(lane, flight, member, end, cause);
    } else {
        const struct request *request = &lane->mix->requests[flight->request];
        member->has_served = true;
        lane->pool.route.has_large_bodies = exchange->body_bytes >= LARGE_BODY_BYTES &&
                                            lane->can_drop_bodies && !request->expected_body;
        recorder_reply(&lane->recorder, flight, request, lane_now_ns(lane));
        flights_push(&lane->unused, flight);
    }
}

/* ---- From the schedule to a connection ---- */

static bool lane_is_outrun(const struct lane *lane)
{
    return lane->is_saturated || lane->pacer.schedule.rate > HOPELESS_RATE * lane->pacer.stride;
}

/* An open loop does not send what is already too late. */
static bool lane_shed(struct lane *lane, struct flight *flight)
{
    if (lane_is_outrun(lane) &&
        lane_now_ns(lane) - flight->due_ns > lane->recorder.timeout_ns / 2) {
        lane->recorder.tally->counts.faults[FAULT_BEHIND]++;
        lane_drop(lane, flight, FAULT_BEHIND);
        return true;
    }
    if (!lane_is_overdue(lane, flight))
        return false;
    lane_fail(lane, flight, ERROR_TIMEOUT, NULL);
    return true;
}

/* A schedule can run faster than its requests can even be counted. Those that are skipped are
 * shared out among the mix by weight. Returns how many they were. */
static uint64_t lane_skip(struct lane *lane, uint64_t before_ns, enum driver_fault fault)
{
    const struct mix *mix = lane->mix;
    uint64_t count = pacer_skip(&lane->pacer, before_ns);
    uint64_t weight = mix->bounds[mix->count - 1];
    uint64_t shared = 0;
    for (uint32_t i = 0; i < mix->count; i++) {
        uint64_t bound = count / weight * mix->bounds[i] + count % weight * mix->bounds[i] / weight;
        lane->recorder.tally->requests[i].outcomes.unsent[fault] += bound - shared;
        shared = bound;
    }
    return count;
}

static struct flight *lane_take_one(struct lane *lane)
{
    struct ticket ticket;
    if (!lane->unused.first || !pacer_take(&lane->pacer, lane_now_ns(lane), &ticket))
        return NULL;
    const struct mix *mix = lane->mix;
    struct flight *flight = flights_pop(&lane->unused);
    flight->request = schedule_pick(&lane->pacer.schedule, ticket.index, mix->bounds, mix->count);
    flight->exchange.message = mix->messages[flight->request];
    flight->due_ns = ticket.due_ns;
    flight->quarter = (uint8_t)ticket.quarter;
    flight->sent_ns = 0;
    flight->refusals = 0;
    flight->was_resent = false;
    return flight;
}

static void lane_take_due(struct lane *lane)
{
    bool is_open_loop = pacer_is_open_loop(&lane->pacer);
    if (is_open_loop)
        pacer_settle(&lane->pacer, lane_now_ns(lane), lane_outstanding(lane),
                     lane->recorder.tally->service.min_ns);
    struct flight *flight = NULL;
    for (int shed = 0; shed < 2 * SHEDS_PER_TURN && (flight = lane_take_one(lane));) {
        if (is_open_loop && lane_shed(lane, flight)) {
            if (++shed == SHEDS_PER_TURN && lane_is_outrun(lane))
                lane->recorder.tally->counts.faults[FAULT_BEHIND] += lane_skip(
                    lane, elapsed(lane->recorder.timeout_ns / 2, lane_now_ns(lane)), FAULT_BEHIND);
            continue;
        }
        lane->sweep_ns = least(lane->sweep_ns, flight->due_ns + lane->recorder.timeout_ns);
        flights_push(&lane->waiting, flight);
    }
}

/* Gives waiting flights to the connections with room, in turn, and lists them in `batch`. */
static void lane_assign(struct lane *lane, struct flights *batch)
{
    struct member *member = NULL;
    while ((lane->waiting.first || lane->resends.first) && (member = pool_peek(&lane->pool))) {
        bool takes_resend = member->submitted == 0 && lane->resends.first;
        struct flight *flight = flights_pop(takes_resend ? &lane->resends : &lane->waiting);
        if (!flight)
            return;
        if (!session_submit(member->connection.session, &flight->exchange)) {
            lane->recorder.tally->counts.faults[FAULT_MEMORY]++;
            lane_drop(lane, flight, FAULT_MEMORY);
            continue;
        }
        flight->member = member;
        flight->met_idle_connection =
            member->has_served || elapsed(member->since_ns, lane_now_ns(lane)) >= IDLE_AFTER_NS;
        if (!member->batch)
            flights_push(batch, flight);
        flight->sibling = member->batch;
        member->batch = flight;
        pool_rotate(&lane->pool);
    }
}

/* One write for each connection. Each has one flight in `batch`, which leads to it. */
static void lane_send(struct lane *lane, struct flights *batch)
{
    for (struct flight *leader; (leader = flights_pop(batch));) {
        struct member *member = leader->member;
        uint64_t now_ns = clock_now_ns();
        for (struct flight *flight = member->batch; flight; flight = flight->sibling) {
            flight->sent_ns = now_ns;
            flight->lag_ns = now_ns - greatest(flight->due_ns, member->since_ns);
        }
        member->batch = NULL;
        lane->last_send_ns = now_ns;
        connection_flush(&member->connection);
        pool_review(&lane->pool, member);
    }
}

static void lane_pump(struct lane *lane)
{
    struct flights batch = {0};
    lane_take_due(lane);
    lane_assign(lane, &batch);
    lane_send(lane, &batch);
}

/* ---- Connections ---- */

static void lane_on_event(struct connection *connection)
{
    struct lane *lane = (struct lane *)connection->route;
    pool_review(&lane->pool, member_of(connection));
    lane_pump(lane);
}

static struct flight *lane_pop_unsent(struct lane *lane)
{
    return flights_pop(lane->resends.first ? &lane->resends : &lane->waiting);
}

static uint64_t lane_unsent_count(const struct lane *lane)
{
    return (uint64_t)lane->waiting.count + lane->resends.count;
}

/* A connection that does not open fails the requests that it would have carried. In an open loop
 * with no way to the server at all, that is everything that is due. */
static void lane_on_setback(struct pool *pool)
{
    struct lane *lane = (struct lane *)pool;
    const struct setback *setback = &pool->route.setback;
    bool fails_all = pacer_is_open_loop(&lane->pacer) && pool_is_cut_off(pool);
    uint64_t covered = (uint64_t)pool->opening * pool->streams;
    uint64_t count = least(elapsed(covered, lane_unsent_count(lane)), pool->streams);
    for (count = fails_all ? COUNTED_SINGLY_MAX : count; count > 0; count--) {
        struct flight *flight = lane_pop_unsent(lane);
        if (!flight && !(flight = lane_take_one(lane)))
            break;
        if (setback->is_drivers)
            lane_drop(lane, flight, setback->fault);
        else
            lane_fail(lane, flight, setback->class, setback->cause);
    }
}

/* Keeps the pool full while more requests are to come, and opens no connection after that. */
static void lane_open_connections(struct lane *lane)
{
    struct pool *pool = &lane->pool;
    pool_thaw(pool);
    while (pool->opening + pool->active < pool->wanted) {
        uint64_t unsent = lane_unsent_count(lane);
        uint64_t coming = (uint64_t)pool->opening * pool->streams;
        uint64_t present = (uint64_t)pool->active * pool->streams;
        bool is_needed =
            coming < unsent || coming + present < unsent + pacer_remaining(&lane->pacer);
        if (!is_needed || !pool_open_one(pool))
            break;
        lane->sweep_ns = least(lane->sweep_ns, lane_now_ns(lane) + lane->recorder.timeout_ns);
    }
}

/* ---- Timeouts: one sweep when the oldest flight is overdue, so a request arms no timer ---- */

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

static uint64_t lane_sweep_queue(struct lane *lane, struct flights *queue)
{
    while (queue->first && lane_is_overdue(lane, queue->first))
        lane_fail(lane, flights_pop(queue), ERROR_TIMEOUT, NULL);
    return queue->first ? lane_deadline_ns(lane, queue->first) : NEVER;
}

static void lane_sweep(struct lane *lane)
{
    uint64_t now_ns = lane_now_ns(lane);
    bool was_frozen = now_ns - lane->thawed_ns < lane->recorder.timeout_ns;
    uint64_t next_ns = pool_sweep(&lane->pool, was_frozen ? lane->frozen_ns : 0);
    for (uint32_t i = 0; i < lane->flight_count; i++) {
        struct flight *flight = &lane->flights[i];
        if (!flight->member)
            continue;
        if (lane_is_overdue(lane, flight)) {
            lane_recall(lane, flight);
            lane_fail(lane, flight, ERROR_TIMEOUT, NULL);
        } else {
            next_ns = least(next_ns, lane_deadline_ns(lane, flight));
        }
    }
    next_ns = least(next_ns, lane_sweep_queue(lane, &lane->resends));
    next_ns = least(next_ns, lane_sweep_queue(lane, &lane->waiting));
    lane->sweep_ns = greatest(next_ns, now_ns + SWEEP_GAP_NS);
}

/* ---- The worker's calls ---- */

void lane_advance(struct lane *lane)
{
    lane_notice_freeze(lane);
    if (lane_now_ns(lane) >= lane->sweep_ns)
        lane_sweep(lane);
    lane_pump(lane);
    lane_open_connections(lane);
}

void lane_start(struct lane *lane, struct stretch stretch, uint64_t start_ns)
{
    pacer_start(&lane->pacer, stretch, start_ns);
    lane->recorder.totals = (struct slice_totals){0};
    lane->recorder.is_open_loop = pacer_is_open_loop(&lane->pacer);
    lane->recorder.start_ns = lane->last_send_ns = lane->awake_ns = start_ns;
    lane->is_saturated = false;
}

void lane_stop(struct lane *lane)
{
    struct flight late = {0};
    struct ticket ticket;
    const struct mix *mix = lane->mix;
    uint64_t counted = 0;
    while (pacer_is_open_loop(&lane->pacer) &&
           pacer_take(&lane->pacer, lane_now_ns(lane), &ticket)) {
        if (++counted == COUNTED_SINGLY_MAX)
            lane_skip(lane, lane_now_ns(lane), FAULT_INTERRUPTED);
        late.request = schedule_pick(&lane->pacer.schedule, ticket.index, mix->bounds, mix->count);
        late.due_ns = ticket.due_ns;
        recorder_unsent(&lane->recorder, &late, FAULT_INTERRUPTED, lane_now_ns(lane));
    }
    pacer_stop(&lane->pacer, lane_now_ns(lane));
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

void lane_init(struct lane *lane, uint32_t streams, enum wire wire)
{
    lane->pool.route.on_event = lane_on_event;
    lane->pool.on_setback = lane_on_setback;
    pool_init(&lane->pool, wire != WIRE_H1);
    lane->can_drop_bodies = wire == WIRE_H1 && !lane->pool.route.tls_peer;
    lane->pacer.is_stopped = true;
    lane->sweep_ns = NEVER;
    lane->flight_count = lane->pool.wanted * streams;
    lane->flights = memory_allocate(lane->flight_count, sizeof *lane->flights);
    for (uint32_t i = 0; i < lane->flight_count; i++)
        flights_push(&lane->unused, &lane->flights[i]);
}

void lane_free(struct lane *lane)
{
    pool_free(&lane->pool);
    free(lane->flights);
}

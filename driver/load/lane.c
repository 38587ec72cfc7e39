#include "driver/load/lane.h"

#include <stdlib.h>

#include "driver/load/lane_parts.h"

/* ---- From the schedule to a connection ---- */

struct flight *lane_take_one(struct lane *lane)
{
    struct ticket ticket;
    if (!lane->unused.first || !pacer_take(&lane->pacer, lane_now_ns(lane), &ticket))
        return NULL;
    const struct mix *mix = lane->mix;
    struct flight *flight = flights_pop(&lane->unused);
    flight->request = schedule_pick(&lane->pacer.schedule, ticket.index, mix->bounds, mix->count);
    flight->exchange.message = mix->messages[flight->request];
    if (lane->rooms)
        flight->exchange.message =
            mix_message(mix, flight->request, &lane->pacer.schedule, ticket.index,
                        lane->rooms + (size_t)(flight - lane->flights) * mix->room_bytes);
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
    for (struct flight *flight;
         (flight = is_open_loop ? lane_take_timely(lane) : lane_take_one(lane));) {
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
        if (member->in_flight == 0)
            member->connection.sent_bytes = 0;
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
            if (flight->sent_ns == 0)
                flight->lag_ns = now_ns - greatest(flight->due_ns, member->since_ns);
            flight->sent_ns = now_ns;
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

static uint64_t lane_unsent_count(const struct lane *lane)
{
    return (uint64_t)lane->waiting.count + lane->resends.count;
}

/* With a server that serves one connection at a time, a spare one would hold up every later one,
 * those of other workers and arms too. */
static void lane_close_spares(struct lane *lane)
{
    if (lane->pool.reuse == REUSE_NEVER && lane_unsent_count(lane) == 0)
        pool_close_spares(&lane->pool);
}

static void lane_on_event(struct connection *connection)
{
    struct lane *lane = lane_of(connection);
    pool_review(&lane->pool, member_of(connection));
    lane_pump(lane);
    lane_close_spares(lane);
}

/* A connection that does not open fails the requests that it would have carried. In an open loop
 * with no way to the server at all, that is everything that is due. */
static void lane_on_setback(struct pool *pool)
{
    struct lane *lane = (struct lane *)pool;
    if (pacer_is_open_loop(&lane->pacer) && pool_is_cut_off(pool)) {
        lane_strand_all(lane);
        return;
    }
    uint64_t covered = (uint64_t)pool->opening * pool->streams;
    uint64_t count = least(elapsed(covered, lane_unsent_count(lane)), pool->streams);
    for (; count > 0; count--)
        lane_strand(lane, lane_pop_unsent(lane));
}

/* Opens a connection for each request that waits, and spare ones while more are to come. */
static void lane_open_connections(struct lane *lane)
{
    struct pool *pool = &lane->pool;
    pool_thaw(pool);
    if (pool->reuse == REUSE_NEVER)
        pool_fit_listen_queue(pool);
    while (pool->opening + pool->active < pool->wanted) {
        uint64_t unsent = lane_unsent_count(lane);
        uint64_t coming = (uint64_t)pool->opening * pool->streams;
        uint64_t present = (uint64_t)pool->active * pool->streams;
        bool has_use_for_spare = coming + present < unsent + pacer_remaining(&lane->pacer);
        if (coming < unsent ? !pool_open_needed(pool) : !has_use_for_spare || !pool_open_one(pool))
            break;
        lane->sweep_ns = least(lane->sweep_ns, lane_now_ns(lane) + lane->recorder.timeout_ns);
    }
}

/* ---- The worker's calls ---- */

void lane_advance(struct lane *lane)
{
    lane_notice_freeze(lane);
    if (lane_now_ns(lane) >= lane->sweep_ns)
        lane_sweep(lane);
    lane_pump(lane);
    lane_close_spares(lane);
    /* A worker that had no reply cannot tell, and will not look at its connections for a while. */
    if (lane->pool.reuse == REUSE_UNKNOWN && lane_is_drained(lane))
        pool_close_spares(&lane->pool);
    lane_open_connections(lane);
}

void lane_start(struct lane *lane, struct stretch stretch, uint64_t start_ns, struct quorum *quorum)
{
    pacer_start(&lane->pacer, stretch, start_ns, quorum);
    lane->recorder.totals = (struct slice_totals){0};
    lane->recorder.is_open_loop = pacer_is_open_loop(&lane->pacer);
    lane->recorder.origin_ns = lane->pacer.origin_ns;
    lane->recorder.start_ns = lane->last_send_ns = lane->awake_ns = start_ns;
    lane->is_saturated = false;
}

void lane_init(struct lane *lane, uint32_t streams, enum wire wire)
{
    lane->pool.route.on_event = lane_on_event;
    lane->pool.on_setback = lane_on_setback;
    pool_init(&lane->pool, wire != WIRE_H1);
    lane->pool.reuse = wire == WIRE_H1 ? REUSE_UNKNOWN : REUSE_SEEN;
    lane->can_drop_bodies = wire == WIRE_H1 && !lane->pool.route.tls_peer;
    lane->pacer.is_stopped = true;
    lane->recorder.ramp = &lane->pacer.schedule.ramp;
    lane->sweep_ns = NEVER;
    lane->flight_count = lane->pool.wanted * streams;
    lane->flights = memory_allocate(lane->flight_count, sizeof *lane->flights);
    if (lane->mix->room_bytes)
        lane->rooms = memory_allocate(lane->flight_count, lane->mix->room_bytes);
    for (uint32_t i = 0; i < lane->flight_count; i++)
        flights_push(&lane->unused, &lane->flights[i]);
}

void lane_free(struct lane *lane)
{
    pool_free(&lane->pool);
    free(lane->flights);
    free(lane->rooms);
}

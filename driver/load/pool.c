#include "driver/load/pool.h"

#include <stdio.h>
#include <stdlib.h>

#include "driver/load/clock.h"
#include "driver/load/dial.h"
#include "driver/load/schedule.h"

/* A server that refuses everything must not make the driver spin, but one lost connection must
 * not cost the next request a pause. */
enum {
    FREE_STRIKES = 2,
    STRIKES_MAX = FREE_STRIKES + 8
};
#define PAUSE_MAX_NS (100 * NS_PER_MS)

/* An attempt is stuck once it has taken this much longer than several round trips. */
#define STUCK_AFTER_NS (20 * NS_PER_MS)
enum {
    STUCK_AFTER_ROUND_TRIPS = 4
};
#define REGROW_AFTER_NS NS_PER_S

static struct member *pool_member(const struct pool *pool, uint32_t index)
{
    return (struct member *)(pool->members + index * pool->member_size);
}

static uint64_t member_retry_ns(const struct member *member)
{
    if (member->strikes <= FREE_STRIKES)
        return 0;
    uint64_t pause_ns = NS_PER_MS << (member->strikes - FREE_STRIKES - 1);
    return member->attempt_ns + least(pause_ns, PAUSE_MAX_NS);
}

static void pool_park(struct pool *pool, struct member *member)
{
    uint64_t retry_ns = member_retry_ns(member);
    struct member **list = &pool->parked;
    if (retry_ns > pool->route.desk->now_ns) {
        list = &pool->cooling;
        pool->thaw_ns = least(pool->thaw_ns, retry_ns);
    }
    member->standing = STANDING_PARKED;
    member->next_parked = *list;
    *list = member;
}

void pool_thaw(struct pool *pool)
{
    uint64_t now_ns = pool->route.desk->now_ns;
    if (now_ns < pool->thaw_ns)
        return;
    struct member *member = pool->cooling;
    pool->cooling = NULL;
    pool->thaw_ns = NEVER;
    while (member) {
        struct member *next = member->next_parked;
        pool_park(pool, member);
        member = next;
    }
    pool->thaw_ns = greatest(pool->thaw_ns, now_ns + NS_PER_MS);
}

void pool_init(struct pool *pool, bool has_spares)
{
    size_t words = (session_size(pool->route.desk->sessions) + sizeof(void *) - 1) / sizeof(void *);
    pool->member_size = sizeof(struct member) + words * sizeof(void *);
    pool->member_count = pool->wanted * (has_spares ? 2 : 1);
    pool->members = memory_allocate(pool->member_count, pool->member_size);
    pool->allowed = pool->wanted;
    pool->thaw_ns = pool->quickest_connect_ns = NEVER;
    for (uint32_t i = pool->member_count; i-- > 0;) {
        struct member *member = pool_member(pool, i);
        member->connection.route = &pool->route;
        member->connection.session = (struct session *)(member + 1);
        pool_park(pool, member);
    }
}

void pool_free(struct pool *pool)
{
    free(pool->members);
}

/* ---- Counting ---- */

static void pool_count_member(struct pool *pool, struct member *member)
{
    const struct connection *connection = &member->connection;
    struct counts *counts = &pool->tally->counts;
    struct negotiated *negotiated = &counts->negotiated;
    uint32_t streams = session_streams(connection->session);
    if (streams > 0 && (negotiated->streams == 0 || streams < negotiated->streams))
        negotiated->streams = streams;

    bool is_new = pool->is_measured && !member->is_counted;
    member->is_counted |= is_new;
    counts->connections_opened += is_new;
    if (is_new)
        histogram_record(&pool->tally->connect, connection->connected_ns - member->attempt_ns);
    if (is_new && connection->tls)
        histogram_record(&pool->tally->handshake, member->opened_ns - connection->connected_ns);
    if (!connection->tls || (!is_new && negotiated->tls_version[0]))
        return;
    struct tls_agreement agreement = tls_agreement(connection->tls);
    counts->handshakes_resumed += is_new && agreement.resumed;
    counts->handshakes_full += is_new && !agreement.resumed;
    if (!negotiated->tls_version[0]) {
        snprintf(negotiated->alpn, TRAIT_SIZE, "%s", agreement.alpn);
        snprintf(negotiated->tls_version, TRAIT_SIZE, "%s", agreement.version);
        snprintf(negotiated->tls_cipher, TRAIT_SIZE, "%s", agreement.cipher);
        snprintf(negotiated->tls_group, TRAIT_SIZE, "%s", agreement.group);
    }
}

void pool_count(struct pool *pool)
{
    for (uint32_t i = 0; i < pool->member_count; i++)
        if (pool_member(pool, i)->connection.state == CONNECTION_OPEN)
            pool_count_member(pool, pool_member(pool, i));
}

/* ---- Who has room ---- */

static bool pool_may_use(const struct pool *pool, const struct member *member)
{
    return member->connection.state == CONNECTION_OPEN &&
           (pool->requests_per_connection == 0 ||
            member->submitted < pool->requests_per_connection);
}

static bool pool_has_room(const struct pool *pool, const struct member *member)
{
    return member->standing == STANDING_ACTIVE && pool_may_use(pool, member) &&
           session_room(member->connection.session) > 0;
}

static struct member_queue *pool_queue_of(struct pool *pool, const struct member *member)
{
    return member->submitted == 0 ? &pool->fresh : &pool->used;
}

static struct member_queue *pool_next_queue(struct pool *pool)
{
    return pool->fresh.first ? &pool->fresh : &pool->used;
}

static void pool_list(struct pool *pool, struct member *member)
{
    struct member_queue *queue = pool_queue_of(pool, member);
    member->is_listed = true;
    member->next_with_room = NULL;
    *(queue->first ? &queue->last->next_with_room : &queue->first) = member;
    queue->last = member;
}

static struct member *member_queue_pop(struct member_queue *queue)
{
    struct member *member = queue->first;
    queue->first = member->next_with_room;
    member->is_listed = false;
    return member;
}

/* Only the first of a queue is ever taken out on the way of a request; this is for the rest. */
static void pool_unlist(struct pool *pool, struct member *member)
{
    struct member_queue *queue = pool_queue_of(pool, member);
    struct member *previous = NULL;
    for (struct member *at = queue->first; at && at != member; at = at->next_with_room)
        previous = at;
    *(previous ? &previous->next_with_room : &queue->first) = member->next_with_room;
    if (queue->last == member)
        queue->last = previous;
    member->is_listed = false;
}

struct member *pool_peek(struct pool *pool)
{
    struct member *member = NULL;
    while ((member = pool_next_queue(pool)->first) && !pool_has_room(pool, member))
        member_queue_pop(pool_next_queue(pool));
    return member;
}

void pool_rotate(struct pool *pool)
{
    struct member *member = member_queue_pop(pool_next_queue(pool));
    member->submitted++;
    member->in_flight++;
    if (pool_has_room(pool, member))
        pool_list(pool, member);
}

/* ---- A member's life: parked, opening, active, retired, parked ---- */

static void pool_review_opening(struct pool *pool, struct member *member)
{
    bool is_open = member->connection.state == CONNECTION_OPEN;
    if (!is_open && connection_is_live(&member->connection))
        return;
    pool->opening--;
    pool->progress_ns = pool->route.desk->now_ns;
    if (is_open) {
        member->standing = STANDING_ACTIVE;
        pool->active++;
        member->opened_ns = member->heard_ns = pool->opened_ns = pool->progress_ns;
        pool->quickest_connect_ns =
            least(pool->quickest_connect_ns, member->connection.connected_ns - member->attempt_ns);
        pool->has_opened = true;
        pool->failures_in_a_row = 0;
        pool_count_member(pool, member);
        return;
    }
    member->standing = STANDING_RETIRED;
    if (pool->failures_in_a_row++ == 0)
        pool->failing_since_ns = pool->progress_ns;
    if (pool->route.setback.is_drivers)
        pool->tally->counts.faults[pool->route.setback.fault]++;
    else
        pool->tally->counts.connects_failed++;
    pool->on_setback(pool);
}

static void pool_retire(struct pool *pool, struct member *member)
{
    pool->opening -= member->standing == STANDING_OPENING;
    pool->active -= member->standing == STANDING_ACTIVE;
    member->standing = STANDING_RETIRED;
    if (member->is_listed)
        pool_unlist(pool, member);
}

void pool_review(struct pool *pool, struct member *member)
{
    struct connection *connection = &member->connection;
    if (member->standing == STANDING_OPENING)
        pool_review_opening(pool, member);
    if (member->standing == STANDING_ACTIVE) {
        bool is_open = connection->state == CONNECTION_OPEN &&
                       session_state(connection->session) == SESSION_OPEN;
        if (member->replies > 0 && pool->reuse != REUSE_SEEN)
            pool->reuse = is_open ? REUSE_SEEN : REUSE_NEVER;
        if (connection->receipt == RECEIPT_NONE)
            keepalive_note_close(&pool->keepalive,
                                 (struct wear){elapsed(member->heard_ns, pool->route.desk->now_ns),
                                               member->replies, false});
        if (!is_open || !pool_may_use(pool, member)) {
            pool_retire(pool, member);
        } else if (!member->is_listed && session_room(connection->session) > 0) {
            member->since_ns = pool->route.desk->now_ns;
            pool_list(pool, member);
        }
    }
    if (member->standing == STANDING_RETIRED && member->in_flight == 0) {
        connection_close(connection);
        if (connection->state == CONNECTION_CLOSED) {
            pool->unparked--;
            member->strikes =
                member->replies > 0 ? 0 : (uint8_t)least(member->strikes + 1U, STRIKES_MAX);
            pool_park(pool, member);
        }
    }
}

bool pool_open_needed(struct pool *pool)
{
    struct member *member = pool->parked;
    uint32_t allowed = pool->reuse == REUSE_NEVER ? pool->allowed : pool->wanted;
    if (!member || pool->opening + pool->active >= allowed)
        return false;
    pool->parked = member->next_parked;
    pool->opening++;
    pool->unparked++;
    member->standing = STANDING_OPENING;
    member->submitted = 0;
    member->replies = 0;
    member->is_counted = false;
    pool->progress_ns = member->attempt_ns = pool->route.desk->now_ns = clock_now_ns();
    connection_open(&member->connection);
    pool_review(pool, member);
    return true;
}

bool pool_open_one(struct pool *pool)
{
    bool seeks_contact = !pool->has_opened && pool->opening == 0;
    return (pool->reuse != REUSE_NEVER || seeks_contact) && pool_open_needed(pool);
}

/* Closes a connection that is not at fault. */
static void pool_dismiss(struct pool *pool, struct member *member)
{
    member->strikes = 0;
    pool_retire(pool, member);
    pool_review(pool, member);
}

void pool_close_spares(struct pool *pool)
{
    for (struct member *member; (member = pool_peek(pool)) && member->in_flight == 0;)
        pool_dismiss(pool, member);
    for (uint32_t i = 0; i < pool->member_count && pool->opening > 0; i++)
        if (pool_member(pool, i)->standing == STANDING_OPENING)
            pool_dismiss(pool, pool_member(pool, i));
}

/* Returns how many it gave up. */
static uint32_t pool_give_up_stuck(struct pool *pool)
{
    uint64_t now_ns = pool->route.desk->now_ns;
    uint64_t patience_ns = STUCK_AFTER_NS + STUCK_AFTER_ROUND_TRIPS * pool->quickest_connect_ns;
    uint64_t oldest_ns = now_ns;
    uint32_t count = 0;
    for (uint32_t i = 0; i < pool->member_count && pool->opening > 0; i++) {
        struct member *member = pool_member(pool, i);
        if (member->connection.state != CONNECTION_CONNECTING)
            continue;
        if (member->attempt_ns + patience_ns > now_ns) {
            oldest_ns = least(oldest_ns, member->attempt_ns);
        } else if (dial_is_pending(member->connection.descriptor)) {
            pool_dismiss(pool, member);
            count++;
        }
    }
    pool->stuck_ns = oldest_ns + patience_ns;
    return count;
}

void pool_fit_listen_queue(struct pool *pool)
{
    uint64_t now_ns = pool->route.desk->now_ns;
    /* With a server that has long accepted nothing, attempts run their course and fail. */
    if (now_ns < pool->stuck_ns || !pool->has_opened ||
        elapsed(pool->opened_ns, now_ns) > pool->timeout_ns / 2)
        return;
    uint32_t stuck = pool_give_up_stuck(pool);
    pool->tally->counts.connects_failed += stuck;
    if (stuck > 0)
        pool->allowed = (uint32_t)greatest(pool->opening + pool->active, 2) - 1;
    else if (now_ns - pool->fitted_ns >= REGROW_AFTER_NS)
        pool->allowed = (uint32_t)least(pool->allowed + pool->allowed / 4 + 1, pool->wanted);
    else
        return;
    pool->fitted_ns = now_ns;
}

static void pool_time_out(struct pool *pool, struct member *member)
{
    struct connection *connection = &member->connection;
    struct quantity timeout = units_time((double)pool->timeout_ns);
    if (connection->state == CONNECTION_CONNECTING)
        connection_fail(connection, ERROR_CONNECT, "%s did not accept a connection within %s",
                        address_name(&pool->route.address).text, timeout.text);
    else
        connection_fail(connection, ERROR_TIMEOUT, "the server connected, but sent no %s within %s",
                        connection->has_session ? "HTTP/2 settings" : "TLS handshake",
                        timeout.text);
    pool_review(pool, member);
}

uint64_t pool_sweep(struct pool *pool, uint64_t grace_ns)
{
    uint64_t next_ns = NEVER;
    for (uint32_t i = 0; i < pool->member_count && pool->opening > 0; i++) {
        struct member *member = pool_member(pool, i);
        if (member->standing != STANDING_OPENING)
            continue;
        uint64_t deadline_ns = member->attempt_ns + pool->timeout_ns + grace_ns;
        if (deadline_ns <= pool->route.desk->now_ns)
            pool_time_out(pool, member);
        else
            next_ns = least(next_ns, deadline_ns);
    }
    return next_ns;
}

void pool_close(struct pool *pool)
{
    while (pool_next_queue(pool)->first)
        member_queue_pop(pool_next_queue(pool));
    for (uint32_t i = 0; i < pool->member_count; i++) {
        struct member *member = pool_member(pool, i);
        if (member->standing == STANDING_PARKED)
            continue;
        pool_retire(pool, member);
        pool_review(pool, member);
    }
}

/* One worker's connections to one server: which have a free stream, and when to open another. */
#pragma once

#include "driver/load/connection.h"

enum pooled_state {
    POOLED_CLOSED,
    POOLED_OPENING,
    POOLED_ACTIVE,
    POOLED_RETIRED, /* takes no more requests, and is closed once those under way have ended */
};

/* Whether the server takes a second request on a connection. One that does not may serve one
 * connection at a time, and would wait for ever on a spare one, so none is opened. */
enum reuse {
    REUSE_UNKNOWN, /* it has not replied yet */
    REUSE_NEVER,   /* so far */
    REUSE_SEEN,
};

/* A connection, with what the pool knows of it. */
struct pooled_connection {
    enum pooled_state state;
    uint32_t submitted, in_flight;
    uint8_t failures; /* attempts in a row that led to no reply */
    bool is_listed;   /* in `fresh` or `used` */
    bool is_counted;
    struct pooled_connection *next_listed, *next_closed;
    struct live_request *batch; /* submitted, and about to be written */
    uint64_t free_since_ns;     /* when it last came to have a free stream */
    uint64_t attempt_ns, opened_ns;
    uint64_t replies;
    uint64_t last_reply_ns;       /* when it opened, or last had a reply */
    struct connection connection; /* its session lies right behind it */
};

/* First in, first out. A zeroed queue is empty. */
struct pooled_queue {
    struct pooled_connection *first, *last;
};

struct pool {
    struct route route;
    uint32_t wanted;                  /* this worker's share of --connections */
    uint32_t streams;                 /* what one connection is expected to carry at once */
    uint32_t requests_per_connection; /* 0: unlimited */
    uint64_t timeout_ns;
    struct tally *tally;
    bool is_measured; /* connections are counted in the first measured phase that has them */
    /* Called when a connection did not open; `route.failure` says why. */
    void (*on_failure)(struct pool *pool);

    uint8_t *connections;
    size_t connection_size;
    uint32_t connection_count;
    /* Those with a free stream. The fresh ones have carried nothing, and go first, in the order in
     * which the server accepts them. */
    struct pooled_queue fresh, used;
    struct pooled_connection *closed;      /* closed, and may be opened now */
    struct pooled_connection *backing_off; /* closed, and waiting after a failure */
    uint64_t retry_ns;                     /* when the first of those may be opened, or NEVER */
    uint32_t opening, active;
    uint32_t not_closed; /* those, and the retired */
    enum reuse reuse;
    struct keepalive keepalive;
    uint64_t served_count;        /* connections that have had a reply, ever */
    bool has_opened;              /* ever */
    uint64_t opened_ns;           /* when one last did */
    uint64_t quickest_connect_ns; /* or NEVER */
    uint64_t stuck_ns;            /* no attempt is stuck before this */
    uint32_t allowed;             /* at once, with REUSE_NEVER */
    uint64_t fitted_ns;           /* when that was last set */
    uint64_t failures_in_a_row;
    uint64_t failing_since_ns;
    uint64_t progress_ns; /* when an attempt last began or ended */
};

/* Call once the fields above `connections` are set. */
void pool_init(struct pool *pool);

/* Closes every connection. Run the loop until `not_closed` is 0 before pool_free(). */
void pool_close(struct pool *pool);
void pool_free(struct pool *pool);

/* Brings the pool's state and lists up to date after anything has happened to a connection. */
void pool_update(struct pool *pool, struct pooled_connection *pooled);

/* Opens one more connection for a request that waits, if one is missing and may be opened now. */
bool pool_open_needed(struct pool *pool);

/* The same for a spare one, ahead of its request. With REUSE_NEVER it does so only to reach the
 * server for the first time. */
bool pool_open_spare(struct pool *pool);

/* Closes the connections that carry no request, and gives up those that are opening. */
void pool_close_spares(struct pool *pool);

/* For REUSE_NEVER. Gives up the attempts that a full listen queue has dropped, which TCP would
 * repeat only after seconds, and allows as many connections at once as the queue was seen to hold.
 */
void pool_fit_listen_queue(struct pool *pool);

/* Lets connections be tried again once their pause after failing is over. */
void pool_end_backoffs(struct pool *pool);

/* Fails the connections that have been opening for longer than the timeout. Returns when the next
 * will have, or NEVER. */
uint64_t pool_expire(struct pool *pool, uint64_t grace_ns);

/* Adds the open connections, and what they negotiated, to the counts. */
void pool_count(struct pool *pool);

/* The connection with a free stream whose turn it is, or NULL. A fresh connection comes first. */
struct pooled_connection *pool_peek(struct pool *pool);

/* Notes a request that was submitted to pool_peek()'s connection, which goes to the back. */
void pool_note_submitted(struct pool *pool);

/* No connection is open, and a whole pool's worth of attempts has failed since one was. */
static inline bool pool_is_cut_off(const struct pool *pool)
{
    return pool->active == 0 && pool->failures_in_a_row >= pool->wanted;
}

static inline struct pooled_connection *pooled_of(struct connection *connection)
{
    return (struct pooled_connection *)((char *)connection -
                                        offsetof(struct pooled_connection, connection));
}

/* Tells a close that crossed a request from a server that dropped it. A server may close a kept
 * connection without notice once it has been idle for some time, or has carried some number of
 * requests. A close counts as one of those only if it fits what the server has done so far. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What TCP shows of the bytes that were sent since the connection was last idle. */
enum receipt {
    RECEIPT_TAKEN,   /* the server acknowledged them, and then closed in good order */
    RECEIPT_UNCLEAR, /* it reset the connection: with them unread, or on purpose */
    RECEIPT_NONE,    /* it closed before any arrived, or there were none */
};

/* How long a connection had been idle, and how much it had carried, when a request was sent on it.
 */
struct connection_use {
    uint64_t idle_ns;
    uint64_t replies;
    /* The request ended a rest between slices. A server that was paused meanwhile runs its timers
     * only now, and may or may not read the request first. */
    bool follows_rest;
};

/* What one server has been seen to do. Zeroed at first. */
struct keepalive {
    uint64_t kept_idle_ns, kept_replies; /* the most after which it still replied */
    uint64_t kept_rest_ns;               /* as `kept_idle_ns`, for requests that followed a rest */
    uint64_t closed_idle_ns, closed_replies; /* after which it closed unasked; 0 if it has not */
};

static inline void keepalive_note_reply(struct keepalive *keepalive, struct connection_use use)
{
    if (use.replies > keepalive->kept_replies)
        keepalive->kept_replies = use.replies;
    uint64_t *kept_ns = use.follows_rest ? &keepalive->kept_rest_ns : &keepalive->kept_idle_ns;
    if (use.idle_ns > *kept_ns)
        *kept_ns = use.idle_ns;
}

/* The server closed a connection with RECEIPT_NONE. */
void keepalive_note_close(struct keepalive *keepalive, struct connection_use use);

/* Whether a close that came `after_ns` after a request, in place of its reply, may have crossed it.
 */
bool keepalive_explains_close(const struct keepalive *keepalive, struct connection_use use,
                              enum receipt receipt, uint64_t after_ns);

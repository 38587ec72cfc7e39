/* One request, from when it is due until it ends, and queues of them. */
#pragma once

#include "protocols/exchange.h"

struct pooled_connection;

struct live_request {
    struct exchange exchange;         /* first, so that a session's callback leads back here */
    struct live_request *next;        /* in whichever queue holds it */
    struct live_request *sibling;     /* another that leaves in the same write */
    struct pooled_connection *pooled; /* its connection, while it is on one */
    struct kept_reply *kept;          /* what is held of its reply, or NULL */
    struct reply_store *store;        /* where that comes from */
    uint64_t due_ns;
    uint64_t sent_ns;   /* 0 until it is sent */
    uint64_t lag_ns;    /* how long it was due, with a connection free, before it was sent */
    uint32_t mix_index; /* which of the mix's requests it is */
    uint32_t user;      /* whose step it is, if it has one */
    uint8_t quarter;    /* QUARTERS for a step after the first */
    uint8_t refusals;
    bool was_resent; /* because the server closed the connection just as it was sent */
};

/* Oldest first. A zeroed queue is empty. */
struct request_queue {
    struct live_request *first, *last;
    uint32_t count;
};

static inline void request_queue_push(struct request_queue *queue, struct live_request *request)
{
    request->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = request;
    queue->last = request;
    queue->count++;
}

/* NULL when it is empty. */
static inline struct live_request *request_queue_pop(struct request_queue *queue)
{
    struct live_request *request = queue->first;
    if (request) {
        queue->first = request->next;
        queue->count--;
    }
    return request;
}

/* Puts a request back ahead of those that were due after it. */
static inline void request_queue_return(struct request_queue *queue, struct live_request *request)
{
    if (!queue->first || queue->last->due_ns <= request->due_ns) {
        request_queue_push(queue, request);
        return;
    }
    struct live_request **link = &queue->first;
    while ((*link)->due_ns < request->due_ns)
        link = &(*link)->next;
    request->next = *link;
    *link = request;
    queue->count++;
}

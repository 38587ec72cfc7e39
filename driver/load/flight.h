/* One request, from when it is due until it ends, and queues of them. */
#pragma once

#include "protocols/message.h"

struct member;

struct flight {
    struct exchange exchange; /* first, so that a session's callback leads back here */
    struct flight *next;      /* in whichever queue holds it */
    struct flight *sibling;   /* another that leaves in the same write */
    struct member *member;    /* its connection, while it is on one */
    uint64_t due_ns;
    uint64_t sent_ns; /* 0 until it is sent */
    uint64_t lag_ns;  /* how long it was due, with room for it, before it was sent */
    uint32_t request; /* its place in the mix */
    uint8_t quarter;
    uint8_t refusals;
    bool was_resent; /* after a close crossed it */
};

/* Oldest first. A zeroed queue is empty. */
struct flights {
    struct flight *first, *last;
    uint32_t count;
};

static inline void flights_push(struct flights *queue, struct flight *flight)
{
    flight->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = flight;
    queue->last = flight;
    queue->count++;
}

/* NULL when it is empty. */
static inline struct flight *flights_pop(struct flights *queue)
{
    struct flight *flight = queue->first;
    if (flight) {
        queue->first = flight->next;
        queue->count--;
    }
    return flight;
}

/* Puts a flight back ahead of those that were due after it. */
static inline void flights_return(struct flights *queue, struct flight *flight)
{
    if (!queue->first || queue->last->due_ns <= flight->due_ns) {
        flights_push(queue, flight);
        return;
    }
    struct flight **link = &queue->first;
    while ((*link)->due_ns < flight->due_ns)
        link = &(*link)->next;
    flight->next = *link;
    *link = flight;
    queue->count++;
}

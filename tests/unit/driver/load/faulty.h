/* A loopback server on a thread of its own, which answers GETs with seeded faults and counts what
 * it did. It speaks just enough HTTP/1.1 or HTTP/2 for that. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum deed {
    DEED_REPLY,
    DEED_REFUSE,  /* 503, or REFUSED_STREAM */
    DEED_RETIRE,  /* a reply with Connection: close, or followed by GOAWAY */
    DEED_CLOSE,   /* after any part of a reply, or none */
    DEED_RESET,   /* likewise */
    DEED_GARBAGE, /* and no close */
    DEED_STALL,
    DEED_COUNT
};

struct faulty {
    uint64_t seed;
    bool is_h2;
    enum deed worst;     /* faults are drawn from the deeds up to this one */
    uint64_t dies_after; /* so many requests, and then refuses connections; 0: never */

    uint16_t port;
    uint64_t seen, deeds[DEED_COUNT]; /* to be read after faulty_stop() */

    int listener, port_holder;
    pthread_t thread;
    atomic_bool must_stop;
};

/* Call with the first four fields set, and the rest zero. */
bool faulty_start(struct faulty *server);
void faulty_stop(struct faulty *server);

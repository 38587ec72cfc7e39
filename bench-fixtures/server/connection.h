/* One client's socket: reading, choosing the protocol, and writing in batches. */
#pragma once

#include "bench-fixtures/server/protocol.h"
#include "bench-fixtures/server/worker.h"

struct connection {
    uv_tcp_t socket;
    struct worker *worker;
    SSL *tls;
    const struct protocol *protocol; /* NULL until the first bytes tell */
    void *session;
    size_t preface_bytes;
    size_t references; /* the open socket, and each alarm */
    uv_write_t write;
    struct text unwritten; /* what the socket would not take; nothing is produced meanwhile */
    bool has_request;
    bool is_counted; /* its latest request was not for the counts */
    bool is_ending;
};

/* Takes a client from the worker's listener. The connection frees itself. */
void connection_accept(struct worker *worker);

/* Serves a complete request. If the reply has a due time, the protocol's `release` is called
 * with `stream_id` then. */
struct reply connection_serve(struct connection *connection, const char *path, int32_t stream_id);

/* What the worker's alarms call. */
void connection_wake(struct alarm alarm);

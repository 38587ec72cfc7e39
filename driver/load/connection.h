/* One socket, with TLS if asked and an HTTP session on top. It moves bytes and knows no policy. */
#pragma once

#include <uv.h>

#include "driver/engine/address.h"
#include "driver/engine/failure.h"
#include "driver/load/keepalive.h"
#include "protocols/session.h"
#include "protocols/tls.h"

enum {
    INPUT_BUFFER_SIZE = 256 * 1024,
    PLAIN_BUFFER_SIZE = 16 * 1024
};

/* What all connections of one thread share. */
struct thread_context {
    uv_loop_t loop;
    uint64_t now_ns; /* the latest clock reading; each read from a socket renews it */
    uint64_t events; /* counts socket events, to tell an idle turn of the loop from a busy one */
    struct session_context *sessions;
    uint8_t input[INPUT_BUFFER_SIZE];
    uint8_t plain[PLAIN_BUFFER_SIZE];
};

struct connection;

/* What one thread's connections to one server share. */
struct route {
    struct thread_context *context;
    struct address address;
    const struct address *sources; /* to connect from, in turn */
    size_t source_count, next_source;
    struct tls_peer *tls_peer; /* NULL in the clear */
    bool has_large_bodies;     /* a hint that replies are mostly body that can be dropped unread */
    struct connection_failure failure; /* of the connection that ended last */
    /* Called after each event from the loop, and never from inside a call below. */
    void (*on_event)(struct connection *connection);
};

static inline const struct protocol_ops *route_protocol(const struct route *route)
{
    return route->context->sessions->protocol;
}

enum connection_state {
    CONNECTION_CLOSED,
    CONNECTION_CONNECTING,
    CONNECTION_HANDSHAKING,
    CONNECTION_GREETING, /* the session is opening */
    CONNECTION_OPEN,
    CONNECTION_CLOSING, /* ended; CLOSED follows as an event */
};

/* Zeroed but for `route` and `session`, it is closed and ready. It is its session's owner. */
struct connection {
    struct route *route;
    struct session *session; /* the protocol's `session_bytes` */
    struct tls *tls;
    struct send_buffer *send_buffer; /* what the socket would not take yet */
    int descriptor;
    int awaited_bytes; /* the socket is readable only with this many; 0 for any */
    enum connection_state state;
    bool has_session;
    bool awaits_room;     /* polling for writability too */
    enum receipt receipt; /* once the server has closed it; RECEIPT_TAKEN until then */
    uint64_t sent_bytes;  /* its owner zeroes this when it is idle */
    uint64_t connected_ns;
    uv_poll_t poll;
};

/* The connection is CLOSED or CLOSING afterwards if that failed at once. */
void connection_open(struct connection *connection);

/* Sends what the session has to send. The connection may end. */
void connection_flush(struct connection *connection);

/* Ends the connection and its exchanges, and records why. */
void connection_fail(struct connection *connection, enum error_class class, const char *format, ...)
    PRINTF_LIKE(3);

/* Ends a connection that has no exchange under way, in good order. */
void connection_close(struct connection *connection);

static inline bool connection_is_live(const struct connection *connection)
{
    return connection->state != CONNECTION_CLOSED && connection->state != CONNECTION_CLOSING;
}

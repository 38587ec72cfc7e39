/* One socket, with TLS if asked and an HTTP session on top. It only moves bytes: its owner
 * decides when it opens and what it carries. */
#pragma once

#include "driver/load/dial.h"
#include "driver/load/keepalive.h"

enum connection_state {
    CONNECTION_CLOSED,
    CONNECTION_CONNECTING,
    CONNECTION_HANDSHAKING,
    CONNECTION_AWAITING_PREFACE, /* the session waits for the server's preface */
    CONNECTION_OPEN,
    CONNECTION_CLOSING, /* ended; CLOSED follows as an event */
};

/* Zeroed but for `route` and `session`, it is closed and ready. It is its session's owner. */
struct connection {
    struct route *route;
    struct session *session; /* the protocol's `session_bytes` */
    struct tls *tls;
    struct text send_buffer; /* what the socket would not take yet, from `send_offset` on */
    size_t send_offset;
    int descriptor;
    int awaited_bytes; /* the socket is readable only with this many; 0 for any */
    enum connection_state state;
    bool has_session;
    bool is_send_blocked; /* the socket is full, and is polled for writability too */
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

/* Ends a connection in good order, and with it any exchange that is still under way. */
void connection_close(struct connection *connection);

static inline bool connection_is_live(const struct connection *connection)
{
    return connection->state != CONNECTION_CLOSED && connection->state != CONNECTION_CLOSING;
}

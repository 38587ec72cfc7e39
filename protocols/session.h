/* The client side of one HTTP connection, whatever its version: bytes in, bytes out, no I/O. */
#pragma once

#include "protocols/message.h"

/* A reply's header sections (interim replies and trailers too) may hold this much in all. */
enum {
    SESSION_HEADER_BYTES_MAX = 1024 * 1024
};
/* How much of a body with a coding is decoded, at most, in order to check it. */
enum {
    SESSION_DECODED_BYTES_MAX = 64 * 1024 * 1024
};
/* The receive window that HTTP/2 offers, for each stream and for the connection. */
enum {
    SESSION_WINDOW_BYTES = (1 << 30) - 1
};
/* The most that one call of session_output() returns. */
enum {
    SESSION_OUTPUT_MAX = 128 * 1024
};

/* Called exactly once for each exchange that was submitted and not abandoned, from inside
 * session_receive(), session_output() or session_end(). It must not call into the session.
 * `cause` is in plain words, valid during the call, and NULL for EXCHANGE_COMPLETE. */
typedef void exchange_callback(void *owner, struct exchange *exchange, enum exchange_end end,
                               const char *cause);

/* What the sessions of one thread share: callbacks, recycled memory, the output buffer. */
struct session_context;

/* NULL when memory runs out. Destroy it after its sessions. */
struct session_context *session_context_create(enum wire wire, uint32_t streams,
                                               exchange_callback *on_end);
void session_context_destroy(struct session_context *context);

enum session_state {
    SESSION_OPENING,  /* HTTP/2 waits for the server's SETTINGS; an Upgrade is OPEN at once */
    SESSION_OPEN,     /* takes requests, as far as session_room() allows */
    SESSION_DRAINING, /* takes no more, but those under way will end */
    SESSION_OVER,     /* nothing is under way and nothing can be: close the connection */
    SESSION_BROKEN,   /* like OVER, through the server's fault: see session_failure() */
};

/* Opaque. The caller provides the memory, so that it can lie beside the rest of a connection. */
struct session;

/* The bytes that a session of this context needs, aligned as for a pointer. */
size_t session_size(const struct session_context *context);

/* False when memory runs out. There may be output at once. */
bool session_open(struct session *session, struct session_context *context, void *owner);

/* Frees what the session holds, with no callbacks. The memory may then be opened again. */
void session_close(struct session *session);

enum session_state session_state(const struct session *session);

/* Why the session is BROKEN, in plain words; valid until the context's next failure. */
const char *session_failure(const struct session *session);

/* How many more requests it takes now: 0 unless OPEN, and never beyond the server's limit. */
uint32_t session_room(const struct session *session);

/* The lesser of the streams asked for and allowed; 0 while that is not yet known. */
uint32_t session_streams(const struct session *session);

/* Needs room. False when memory runs out, and then the exchange was not taken. */
bool session_submit(struct session *session, struct exchange *exchange);

/* Gives up on an exchange, with no callback. HTTP/1.1 is then OVER. HTTP/2 resets the stream and
 * pings; it is DRAINING once an exchange submitted after that ping is abandoned with the ping
 * still unanswered, since the connection is then dead. */
void session_abandon(struct session *session, struct exchange *exchange);

/* The next bytes to send, gathered into one piece; empty when there are none. They count as sent,
 * and stay valid until the next call on any session of the context. */
struct span session_output(struct session *session);

/* Cheap, and never false while session_output() has something. */
bool session_has_output(const struct session *session);

/* What to send last before closing: HTTP/2's GOAWAY, or nothing. All earlier output must be out. */
struct span session_farewell(const struct session *session);

void session_receive(struct session *session, struct span input);

/* How many of the next bytes are body that nobody looks at. The caller may drop that many
 * unread, and pass session_receive() as many readable bytes of any content in their place. */
uint64_t session_skippable(const struct session *session);

/* The connection has ended: in good order if `cause` is NULL, which completes a body that runs
 * until the close. Ends every exchange; the session is then OVER or BROKEN. */
void session_end(struct session *session, const char *cause);

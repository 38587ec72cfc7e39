/* What the HTTP/1.1 and HTTP/2 sessions have in common. */
#pragma once

#include <llhttp.h>

#include "protocols/prepared.h"
#include "protocols/recycler.h"
#include "protocols/session.h"

#define CAUSE_HEADERS_TOO_LONG "the reply has more than 1 MiB of headers"
#define CAUSE_NEVER_SENT "the connection ended before the request was sent"
#define CAUSE_ANSWERED_IN_TLS "the server answered in TLS: use https://"

enum {
    SESSION_CAUSE_SIZE = 256
};

struct session_context {
    enum wire wire;
    uint32_t streams;
    exchange_callback *on_end;
    llhttp_settings_t h1_callbacks;
    nghttp2_session_callbacks *h2_callbacks;
    nghttp2_option *h2_options;
    struct recycler recycler;
    char failure[SESSION_CAUSE_SIZE];
    uint8_t output[]; /* SESSION_OUTPUT_MAX bytes, unless the wire is HTTP/1.1 */
};

/* The first member of either kind of session. */
struct session {
    struct session_context *context;
    void *owner;
    enum session_state state;
    bool is_h2;
};

static inline bool session_is_finished(const struct session *session)
{
    return session->state == SESSION_OVER || session->state == SESSION_BROKEN;
}

/* Makes the session BROKEN, and returns the reason as session_failure() will. */
const char *session_break(struct session *session, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Whether a server's first byte is that of a TLS alert or handshake record. */
static inline bool byte_starts_tls(uint8_t byte)
{
    return byte == 0x15 || byte == 0x16;
}

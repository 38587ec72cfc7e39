/* HTTP/2, many exchanges at a time. The contracts are those of session.h. */
#pragma once

#include "protocols/context.h"

struct h2 {
    struct session session;
    nghttp2_session *library;
    struct exchange *newest;    /* those under way, linked by falling stream id */
    struct exchange *upgrading; /* an Upgrade request whose body is still going out */

    /* The last lookup, since a reply's callbacks come in a row. NULL for a stream that has ended.
     */
    struct exchange *found;
    int32_t found_id;

    int32_t last_sent_id;
    uint32_t first_id_after_ping; /* 0 unless a ping is unanswered */
    uint32_t open_streams;        /* those that were given up count until they are closed */
    uint32_t stream_limit;
    uint32_t idle_frames; /* received since a request or a body last made progress */
    uint32_t goaway_code;
    bool has_spoken, has_heard, has_settings, has_goaway;
    bool is_silent; /* nothing has arrived since a request ended an idle spell */
};

/* False when memory runs out. */
bool h2_prepare(struct session_context *context);

/* `h2->session` already has its context and owner. `upgraded`, unless NULL, becomes stream 1. */
bool h2_open(struct h2 *h2, struct exchange *upgraded);
void h2_close(struct h2 *h2);
uint32_t h2_room(const struct h2 *h2);
bool h2_submit(struct h2 *h2, struct exchange *exchange);
void h2_abandon(struct h2 *h2, struct exchange *exchange);
struct span h2_output(struct h2 *h2);
bool h2_has_output(const struct h2 *h2);
struct span h2_farewell(const struct h2 *h2);
void h2_receive(struct h2 *h2, struct span input);
void h2_end(struct h2 *h2, const char *cause);

/* The state of an HTTP/2 session, and the exchanges that it has under way. */
#pragma once

#include "protocols/prepared.h"
#include "protocols/session.h"

struct h2 {
    struct session session;
    nghttp2_session *library;
    struct exchange *newest;    /* those under way, linked by falling stream id */
    struct exchange *upgrading; /* an Upgrade request whose body is still going out */

    /* The last lookup, since a reply's callbacks come in a row. NULL if its stream has ended. */
    struct exchange *found;
    int32_t found_id;

    int32_t last_sent_id;
    uint32_t last_submitted_id;
    uint32_t first_id_after_ping; /* 0 unless a ping is unanswered */
    uint32_t open_streams;        /* those that were given up count until they are closed */
    uint32_t idle_frames;         /* received since a request or a body last made progress */
    uint32_t goaway_code;
    bool has_sent, has_received, has_settings, has_goaway;
    bool is_silent; /* nothing has arrived since a request ended an idle spell */
};

/* The exchange has its stream id, and is that stream's user data. */
void h2_streams_add(struct h2 *h2, struct exchange *exchange);

/* NULL if the stream's exchange has ended, or there never was one. */
static inline struct exchange *h2_streams_find(struct h2 *h2, int32_t stream_id)
{
    if (h2->found_id != stream_id) {
        h2->found_id = stream_id;
        h2->found = nghttp2_session_get_stream_user_data(h2->library, stream_id);
    }
    return h2->found;
}

/* Forgets the exchange, with no callback. Its stream may live on. */
void h2_streams_remove(struct h2 *h2, struct exchange *exchange);

/* Forgets the exchange and tells its owner. */
void h2_streams_finish(struct h2 *h2, struct exchange *exchange, enum exchange_end end,
                       const char *cause);

/* Resets a stream, or withdraws its request if that is still queued. */
void h2_streams_cancel(struct h2 *h2, int32_t stream_id);

/* Ends the exchange as malformed, and resets its stream. */
void h2_streams_reject(struct h2 *h2, struct exchange *exchange, const char *cause);

/* Ends the exchanges after `last_id`, which the server has not processed. */
void h2_streams_turn_away(struct h2 *h2, int32_t last_id, const char *cause);

/* Ends every exchange: as turned away if it was never sent, otherwise as `end`. */
void h2_streams_finish_all(struct h2 *h2, enum exchange_end end, const char *cause);

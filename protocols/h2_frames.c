#include "protocols/h2_frames.h"

#include <stdio.h>

#include "protocols/body.h"
#include "protocols/h2_reply.h"
#include "protocols/h2_streams.h"

enum {
    /* A server may also send a few frames for each stream that we have given up. */
    IDLE_FRAMES_MAX = 10000,
    IDLE_FRAMES_PER_STREAM = 4,
    REQUEST_HEADER_BYTES_MAX = 64 * 1024 * 1024,
    /* Enough for the longest header section in frames of 1 KiB. */
    CONTINUATIONS_MAX = SESSION_HEADER_BYTES_MAX / 1024,
};

/* The default limit of 8 refuses legal replies, and counts a frame again for each read that splits
 * its header. It came with 1.61, but distributions add it to older versions, so only the linker can
 * tell whether it is there. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
void nghttp2_option_set_max_continuations(nghttp2_option *option, size_t val) __attribute__((weak));

/* Since 1.67, nghttp2 ends a connection for too many frames that are legal but useless, such as
 * late replies on streams that we have reset. on_begin_frame() has a limit that allows for those.
 */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
void nghttp2_option_set_glitch_rate_limit(nghttp2_option *option, uint64_t burst, uint64_t rate)
    __attribute__((weak));

static int on_begin_frame(nghttp2_session *library, const nghttp2_frame_hd *header, void *user)
{
    (void)library;
    struct h2 *h2 = user;
    uint64_t limit =
        IDLE_FRAMES_MAX + (uint64_t)IDLE_FRAMES_PER_STREAM * h2->session.context->streams;
    /* The body of a stream that we have reset may go on arriving for a while. */
    if ((header->type == NGHTTP2_DATA && header->length > 0) || ++h2->idle_frames <= limit)
        return 0;
    session_break(&h2->session, "the server sent a flood of HTTP/2 frames that carry no reply");
    return NGHTTP2_ERR_CALLBACK_FAILURE;
}

/* Frames of unknown types are ignored, but only those that we claim reach on_begin_frame(). */
static int on_extension(nghttp2_session *library, void **payload, const nghttp2_frame_hd *header,
                        void *user)
{
    (void)library;
    (void)payload;
    (void)header;
    (void)user;
    return NGHTTP2_ERR_CANCEL;
}

static int on_header(nghttp2_session *library, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_length, const uint8_t *value, size_t value_length, uint8_t flags,
                     void *user)
{
    (void)library;
    (void)flags;
    struct h2 *h2 = user;
    struct exchange *exchange = h2_streams_find(h2, frame->hd.stream_id);
    if (!exchange)
        return 0;
    exchange->header_bytes += (uint32_t)(name_length + value_length);
    const char *fault = exchange->header_bytes > SESSION_HEADER_BYTES_MAX
                            ? CAUSE_HEADERS_TOO_LONG
                            : h2_reply_take_field(exchange, (struct span){name, name_length},
                                                  (struct span){value, value_length});
    if (!fault)
        return 0;
    h2_streams_reject(h2, exchange, fault);
    return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
}

static int on_data(nghttp2_session *library, uint8_t flags, int32_t stream_id, const uint8_t *bytes,
                   size_t length, void *user)
{
    (void)library;
    (void)flags;
    struct h2 *h2 = user;
    struct exchange *exchange = h2_streams_find(h2, stream_id);
    if (!exchange)
        return 0;
    h2->idle_frames = 0;
    const char *fault = h2_reply_take_body(exchange, (struct span){bytes, length});
    if (fault)
        h2_streams_reject(h2, exchange, fault);
    return 0;
}

static void h2_take_reply_frame(struct h2 *h2, const nghttp2_frame_hd *header)
{
    struct exchange *exchange = h2_streams_find(h2, header->stream_id);
    if (!exchange)
        return;
    bool has_ended = header->flags & NGHTTP2_FLAG_END_STREAM;
    const char *fault =
        header->type == NGHTTP2_HEADERS ? h2_reply_end_section(exchange, has_ended) : NULL;
    if (!fault && has_ended)
        fault = h2_reply_end(exchange);
    if (fault) {
        h2_streams_reject(h2, exchange, fault);
    } else if (has_ended) {
        if (exchange->body_sent < exchange->message->body.length)
            h2_streams_cancel(h2, exchange->stream_id);
        char cause[SESSION_CAUSE_SIZE];
        enum exchange_end end = body_conclude(exchange, cause);
        h2_streams_finish(h2, exchange, end, end == EXCHANGE_COMPLETE ? NULL : cause);
    }
}

static void h2_take_reset(struct h2 *h2, const nghttp2_rst_stream *reset)
{
    struct exchange *exchange = h2_streams_find(h2, reset->hd.stream_id);
    if (!exchange)
        return;
    if (reset->error_code == NGHTTP2_REFUSED_STREAM && exchange->header_bytes == 0) {
        h2_streams_finish(h2, exchange, h2->has_goaway ? EXCHANGE_TURNED_AWAY : EXCHANGE_REFUSED,
                          "the server refused the stream (REFUSED_STREAM)");
        return;
    }
    char cause[SESSION_CAUSE_SIZE];
    snprintf(cause, sizeof cause, "the server reset the stream (%s)%s",
             nghttp2_http2_strerror(reset->error_code),
             reset->error_code == NGHTTP2_HTTP_1_1_REQUIRED ? ": use --protocol h1" : "");
    h2_streams_finish(h2, exchange, EXCHANGE_RESET, cause);
}

static void h2_take_settings(struct h2 *h2)
{
    uint32_t asked = h2->session.context->streams;
    uint32_t allowed =
        nghttp2_session_get_remote_settings(h2->library, NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS);
    h2->session.streams = asked < allowed ? asked : allowed;
    h2->has_settings = true;
    if (h2->session.state == SESSION_OPENING)
        h2->session.state = SESSION_OPEN;
}

static void h2_take_goaway(struct h2 *h2, const nghttp2_goaway *goaway)
{
    h2->has_goaway = true;
    h2->goaway_code = goaway->error_code;
    h2->session.state = SESSION_DRAINING;
    char cause[SESSION_CAUSE_SIZE];
    snprintf(cause, sizeof cause, "the server went away (GOAWAY, %s) without taking the request",
             nghttp2_http2_strerror(goaway->error_code));
    int32_t last_id = goaway->last_stream_id;
    h2_streams_turn_away(h2, last_id < h2->last_sent_id ? last_id : h2->last_sent_id, cause);
}

static int on_frame(nghttp2_session *library, const nghttp2_frame *frame, void *user)
{
    (void)library;
    struct h2 *h2 = user;
    bool is_ack = frame->hd.flags & NGHTTP2_FLAG_ACK;
    switch (frame->hd.type) {
    case NGHTTP2_HEADERS:
    case NGHTTP2_DATA:
        h2_take_reply_frame(h2, &frame->hd);
        break;
    case NGHTTP2_RST_STREAM:
        h2_take_reset(h2, &frame->rst_stream);
        break;
    case NGHTTP2_SETTINGS:
        if (!is_ack)
            h2_take_settings(h2);
        break;
    case NGHTTP2_PING:
        if (is_ack)
            h2->first_id_after_ping = 0;
        break;
    case NGHTTP2_GOAWAY:
        h2_take_goaway(h2, &frame->goaway);
        break;
    default:
        break;
    }
    return 0;
}

/* nghttp2 resets the stream itself, or ends the connection for a serious fault. */
static int on_invalid_frame(nghttp2_session *library, const nghttp2_frame *frame, int error,
                            void *user)
{
    (void)library;
    struct h2 *h2 = user;
    struct exchange *exchange = h2_streams_find(h2, frame->hd.stream_id);
    if (!exchange || exchange->stream_id > h2->last_sent_id)
        return 0;
    char cause[SESSION_CAUSE_SIZE];
    snprintf(cause, sizeof cause, "the reply is not valid HTTP/2 (%s)", nghttp2_strerror(error));
    h2_streams_finish(h2, exchange, EXCHANGE_MALFORMED, cause);
    return 0;
}

/* An exchange is still here only if nghttp2 closed the stream of its own accord. */
static int on_stream_close(nghttp2_session *library, int32_t stream_id, uint32_t code, void *user)
{
    (void)library;
    struct h2 *h2 = user;
    struct exchange *exchange = h2_streams_find(h2, stream_id);
    h2->open_streams--;
    if (!exchange)
        return 0;
    if (stream_id > h2->last_sent_id)
        h2_streams_finish(h2, exchange, EXCHANGE_TURNED_AWAY, CAUSE_NEVER_SENT);
    else
        h2_streams_finish(h2, exchange, EXCHANGE_MALFORMED,
                          code == NGHTTP2_FLOW_CONTROL_ERROR
                              ? "the server broke HTTP/2's flow control"
                              : "the server broke the HTTP/2 protocol on the stream");
    return 0;
}

static int before_frame_send(nghttp2_session *library, const nghttp2_frame *frame, void *user)
{
    (void)library;
    struct h2 *h2 = user;
    if (frame->hd.type == NGHTTP2_HEADERS) {
        h2->last_sent_id = frame->hd.stream_id;
    } else if (frame->hd.type == NGHTTP2_GOAWAY) {
        /* Only nghttp2 sends one, and its debug data is its own description of the server's fault.
         */
        const nghttp2_goaway *goaway = &frame->goaway;
        int length = (int)goaway->opaque_data_len;
        session_break(&h2->session, "the server broke the HTTP/2 protocol (%s%s%.*s)",
                      nghttp2_http2_strerror(goaway->error_code), length ? ": " : "", length,
                      length ? (const char *)goaway->opaque_data : "");
    }
    return 0;
}

void h2_frames_configure(nghttp2_session_callbacks *callbacks, nghttp2_option *options)
{
    nghttp2_session_callbacks_set_on_begin_frame_callback(callbacks, on_begin_frame);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    nghttp2_session_callbacks_set_on_invalid_frame_recv_callback(callbacks, on_invalid_frame);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_close);
    nghttp2_session_callbacks_set_before_frame_send_callback(callbacks, before_frame_send);
    nghttp2_session_callbacks_set_unpack_extension_callback(callbacks, on_extension);

    nghttp2_option_set_no_http_messaging(options, 1); /* see h2_reply.h */
    nghttp2_option_set_no_closed_streams(options, 1);
    nghttp2_option_set_max_reserved_remote_streams(options, 0);
    nghttp2_option_set_max_send_header_block_length(options, REQUEST_HEADER_BYTES_MAX);
    if (nghttp2_option_set_max_continuations)
        nghttp2_option_set_max_continuations(options, CONTINUATIONS_MAX);
    if (nghttp2_option_set_glitch_rate_limit)
        nghttp2_option_set_glitch_rate_limit(options, UINT32_MAX, UINT32_MAX);
    for (unsigned type = NGHTTP2_CONTINUATION + 1; type <= UINT8_MAX; type++)
        nghttp2_option_set_user_recv_extension_type(options, (uint8_t)type);
}

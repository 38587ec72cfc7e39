/* HTTP/2, in the clear or over TLS. */
#include <nghttp2/nghttp2.h>
#include <stdlib.h>
#include <string.h>

#include "bench-fixtures/server/connection.h"
#include "scenarios/base/memory.h"

#define STREAMS_MAX 1024
#define WINDOW_BYTES (1 << 30)

/* Streams are reused, which keeps allocation off the path of a request. */
struct stream {
    struct stream *next_made, *next_idle;
    struct text path;
    bool is_head;
    enum reply_kind kind;
    struct content content;
};

struct h2 {
    nghttp2_session *session;
    struct connection *connection;
    struct stream *made, *idle;
};

static ssize_t on_body_needed(nghttp2_session *session, int32_t stream_id, uint8_t *buffer,
                              size_t capacity, uint32_t *flags, nghttp2_data_source *source,
                              void *context)
{
    (void)session;
    (void)stream_id;
    (void)context;
    struct content *content = source->ptr;
    size_t length = content_read(content, (char *)buffer, capacity);
    if (!content->left_bytes)
        *flags |= NGHTTP2_DATA_FLAG_EOF;
    return (ssize_t)length;
}

static nghttp2_nv header_make(const char *name, const char *value)
{
    return (nghttp2_nv){(uint8_t *)name, (uint8_t *)value, strlen(name), strlen(value),
                        NGHTTP2_NV_FLAG_NO_COPY_NAME};
}

static void h2_release(void *session, int32_t stream_id)
{
    struct h2 *h2 = session;
    struct stream *stream = nghttp2_session_get_stream_user_data(h2->session, stream_id);
    if (!stream)
        return;
    const struct behaviour *behaviour = h2->connection->worker->behaviour;
    struct content *content = &stream->content;
    content_prepare(content, stream->kind, stream->is_head, behaviour->options.body_bytes,
                    &behaviour->stats);
    nghttp2_nv headers[] = {
        header_make(":status", content->status),
        header_make("content-type", content->type),
        header_make("content-length", content->length),
    };
    nghttp2_data_provider body = {.source.ptr = content, .read_callback = on_body_needed};
    if (nghttp2_submit_response(h2->session, stream_id, headers, COUNT_OF(headers),
                                content->left_bytes ? &body : NULL))
        nghttp2_session_terminate_session(h2->session, NGHTTP2_INTERNAL_ERROR);
}

static int on_headers_begin(nghttp2_session *session, const nghttp2_frame *frame, void *context)
{
    struct h2 *h2 = context;
    if (frame->hd.type != NGHTTP2_HEADERS || frame->headers.cat != NGHTTP2_HCAT_REQUEST)
        return 0;
    struct stream *stream = h2->idle;
    if (stream) {
        h2->idle = stream->next_idle;
    } else {
        stream = memory_allocate(1, sizeof *stream);
        stream->next_made = h2->made;
        h2->made = stream;
    }
    stream->path.length = 0;
    text_add(&stream->path, "");
    return nghttp2_session_set_stream_user_data(session, frame->hd.stream_id, stream);
}

/* nghttp2 ends names and values with a NUL. */
static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_length, const uint8_t *value, size_t value_length, uint8_t flags,
                     void *context)
{
    (void)name_length;
    (void)flags;
    (void)context;
    struct stream *stream = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);
    if (stream && strcmp((const char *)name, ":path") == 0)
        text_append(&stream->path, value, value_length);
    else if (stream && strcmp((const char *)name, ":method") == 0)
        stream->is_head = strcmp((const char *)value, "HEAD") == 0;
    return 0;
}

static int on_frame(nghttp2_session *session, const nghttp2_frame *frame, void *context)
{
    struct h2 *h2 = context;
    int32_t stream_id = frame->hd.stream_id;
    if ((frame->hd.type != NGHTTP2_HEADERS && frame->hd.type != NGHTTP2_DATA) ||
        !(frame->hd.flags & NGHTTP2_FLAG_END_STREAM))
        return 0;
    struct stream *stream = nghttp2_session_get_stream_user_data(session, stream_id);
    if (!stream)
        return 0;
    struct reply reply = connection_serve(h2->connection, text_string(&stream->path), stream_id);
    stream->kind = reply.kind;
    if (!reply.due_ns)
        h2_release(h2, stream_id);
    return 0;
}

static int on_stream_close(nghttp2_session *session, int32_t stream_id, uint32_t code,
                           void *context)
{
    (void)code;
    struct h2 *h2 = context;
    struct stream *stream = nghttp2_session_get_stream_user_data(session, stream_id);
    if (stream) {
        nghttp2_session_set_stream_user_data(session, stream_id, NULL);
        stream->next_idle = h2->idle;
        h2->idle = stream;
    }
    return 0;
}

static bool session_create(struct h2 *h2)
{
    nghttp2_session_callbacks *callbacks = NULL;
    nghttp2_option *option = NULL;
    bool created = !nghttp2_session_callbacks_new(&callbacks) && !nghttp2_option_new(&option);
    if (created) {
        nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_headers_begin);
        nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
        nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
        nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_close);
        nghttp2_option_set_no_closed_streams(option, 1);
        created = !nghttp2_session_server_new2(&h2->session, callbacks, h2, option);
    }
    nghttp2_option_del(option);
    nghttp2_session_callbacks_del(callbacks);
    return created;
}

static void h2_close(void *session)
{
    struct h2 *h2 = session;
    nghttp2_session_del(h2->session);
    while (h2->made) {
        struct stream *stream = h2->made;
        h2->made = stream->next_made;
        content_free(&stream->content);
        text_free(&stream->path);
        free(stream);
    }
    free(h2);
}

static void *h2_open(struct connection *connection)
{
    static const nghttp2_settings_entry SETTINGS[] = {
        {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, STREAMS_MAX},
        {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, WINDOW_BYTES},
    };
    struct h2 *h2 = memory_allocate(1, sizeof *h2);
    h2->connection = connection;
    if (session_create(h2) &&
        !nghttp2_submit_settings(h2->session, NGHTTP2_FLAG_NONE, SETTINGS, COUNT_OF(SETTINGS)) &&
        !nghttp2_session_set_local_window_size(h2->session, NGHTTP2_FLAG_NONE, 0, WINDOW_BYTES))
        return h2;
    h2_close(h2);
    return NULL;
}

static bool h2_receive(void *session, const char *bytes, size_t length)
{
    struct h2 *h2 = session;
    return nghttp2_session_mem_recv(h2->session, (const uint8_t *)bytes, length) >= 0;
}

static bool h2_produce(void *session, struct text *output)
{
    struct h2 *h2 = session;
    while (output->length < BATCH_BYTES) {
        const uint8_t *bytes;
        ssize_t length = nghttp2_session_mem_send(h2->session, &bytes);
        if (length < 0)
            return false;
        if (length == 0)
            break;
        text_append(output, bytes, (size_t)length);
    }
    return nghttp2_session_want_read(h2->session) || nghttp2_session_want_write(h2->session);
}

const struct protocol FIXTURE_H2 = {h2_open, h2_receive, h2_release, h2_produce, h2_close};

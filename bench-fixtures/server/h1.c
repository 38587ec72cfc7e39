/* HTTP/1.1. Pipelined requests are served as they come, and answered in order. */
#include <llhttp.h>
#include <stdlib.h>
#include <string.h>

#include "bench-fixtures/server/clock.h"
#include "bench-fixtures/server/connection.h"
#include "scenarios/base/memory.h"

struct exchange {
    struct reply reply;
    bool is_head;
    const char *connection_header; /* a whole line, or empty */
};

struct h1 {
    llhttp_t parser;
    struct connection *connection;
    struct text path;
    struct exchange *queue; /* those from `first` up to `end` are not answered yet */
    size_t first, end, capacity;
    struct content content;
    bool has_last_request;
};

static void queue_add(struct h1 *h1, struct exchange exchange)
{
    if (h1->end == h1->capacity && h1->first > h1->capacity / 2) {
        h1->end -= h1->first;
        memmove(h1->queue, h1->queue + h1->first, h1->end * sizeof exchange);
        h1->first = 0;
    } else if (h1->end == h1->capacity) {
        h1->capacity = 2 * h1->capacity + 4;
        h1->queue = memory_resize(h1->queue, h1->capacity, sizeof exchange);
    }
    h1->queue[h1->end++] = exchange;
}

static void queue_add_last(struct h1 *h1, struct exchange exchange)
{
    exchange.connection_header = "Connection: close\r\n";
    queue_add(h1, exchange);
    h1->has_last_request = true;
}

static int on_url(llhttp_t *parser, const char *bytes, size_t length)
{
    struct h1 *h1 = parser->data;
    text_append(&h1->path, bytes, length);
    return 0;
}

/* An offer to upgrade is declined by treating the request as an ordinary one. */
static int on_headers_complete(llhttp_t *parser)
{
    parser->upgrade = 0;
    return 0;
}

static int on_message_complete(llhttp_t *parser)
{
    struct h1 *h1 = parser->data;
    struct exchange exchange = {
        .reply = connection_serve(h1->connection, text_string(&h1->path), 0),
        .is_head = parser->method == HTTP_HEAD,
        .connection_header = parser->http_minor == 0 ? "Connection: keep-alive\r\n" : "",
    };
    h1->path.length = 0;
    if (llhttp_should_keep_alive(parser)) {
        queue_add(h1, exchange);
        return 0;
    }
    queue_add_last(h1, exchange);
    return HPE_PAUSED;
}

static const llhttp_settings_t SETTINGS = {
    .on_url = on_url,
    .on_headers_complete = on_headers_complete,
    .on_message_complete = on_message_complete,
};

static void *h1_open(struct connection *connection)
{
    struct h1 *h1 = memory_allocate(1, sizeof *h1);
    llhttp_init(&h1->parser, HTTP_REQUEST, &SETTINGS);
    h1->parser.data = h1;
    h1->connection = connection;
    return h1;
}

static bool h1_receive(void *session, const char *bytes, size_t length)
{
    struct h1 *h1 = session;
    if (h1->has_last_request)
        return true;
    if (llhttp_execute(&h1->parser, bytes, length) != HPE_OK && !h1->has_last_request)
        queue_add_last(h1, (struct exchange){.reply.kind = REPLY_BAD_REQUEST});
    return true;
}

/* Replies leave in order, so h1_produce() goes by the due time of the first. */
static void h1_release(void *session, int32_t stream_id)
{
    (void)session;
    (void)stream_id;
}

static bool reply_is_ready(const struct h1 *h1)
{
    if (h1->first == h1->end)
        return false;
    uint64_t due_ns = h1->queue[h1->first].reply.due_ns;
    return !due_ns || due_ns <= clock_now_ns();
}

static void reply_begin(struct h1 *h1, struct text *output)
{
    const struct exchange *exchange = &h1->queue[h1->first++];
    const struct behaviour *behaviour = h1->connection->worker->behaviour;
    struct content *content = &h1->content;
    content_prepare(content, exchange->reply.kind, exchange->is_head, behaviour->options.body_bytes,
                    &behaviour->stats);
    char head[256];
    char *end = stpcpy(stpcpy(head, "HTTP/1.1 "), content->status);
    end = stpcpy(stpcpy(end, " "), content->reason);
    end = stpcpy(stpcpy(end, "\r\nContent-Type: "), content->type);
    end = stpcpy(stpcpy(end, "\r\nContent-Length: "), content->length);
    end = stpcpy(stpcpy(end, "\r\n"), exchange->connection_header);
    end = stpcpy(end, "\r\n");
    text_append(output, head, (size_t)(end - head));
}

static bool h1_produce(void *session, struct text *output)
{
    struct h1 *h1 = session;
    char *part = h1->connection->worker->scratch;
    while (output->length < BATCH_BYTES) {
        if (h1->content.left_bytes)
            text_append(output, part, content_read(&h1->content, part, WORKER_BUFFER_BYTES));
        else if (reply_is_ready(h1))
            reply_begin(h1, output);
        else
            return !h1->has_last_request || h1->first < h1->end;
    }
    return true;
}

static void h1_close(void *session)
{
    struct h1 *h1 = session;
    content_free(&h1->content);
    text_free(&h1->path);
    free(h1->queue);
    free(h1);
}

const struct protocol FIXTURE_H1 = {h1_open, h1_receive, h1_release, h1_produce, h1_close};

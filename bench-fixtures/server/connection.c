#include "bench-fixtures/server/connection.h"

#include <stdlib.h>
#include <string.h>

#include "bench-fixtures/server/tls.h"
#include "scenarios/base/memory.h"

/* Enough of HTTP/2's preface to tell it from every HTTP/1.1 method. */
static const char PREFACE[] = "PRI ";
#define PREFACE_BYTES (sizeof PREFACE - 1)

static void connection_flush(struct connection *connection);

static void connection_unreference(struct connection *connection)
{
    if (--connection->references == 0)
        free(connection);
}

static void on_closed(uv_handle_t *socket)
{
    struct connection *connection = socket->data;
    if (connection->session)
        connection->protocol->close(connection->session);
    SSL_free(connection->tls);
    text_free(&connection->unwritten);
    connection_unreference(connection);
}

static bool connection_is_open(const struct connection *connection)
{
    return !uv_is_closing((const uv_handle_t *)&connection->socket);
}

static void connection_close(struct connection *connection)
{
    if (connection_is_open(connection))
        uv_close((uv_handle_t *)&connection->socket, on_closed);
}

static void on_written(uv_write_t *write, int status)
{
    struct connection *connection = write->handle->data;
    text_free(&connection->unwritten);
    if (status < 0 || connection->is_ending)
        connection_close(connection);
    else
        connection_flush(connection);
}

static bool connection_write(struct connection *connection, const struct text *output)
{
    if (!output->length)
        return true;
    uv_stream_t *stream = (uv_stream_t *)&connection->socket;
    uv_buf_t buffer = {.base = output->bytes, .len = output->length};
    int result = uv_try_write(stream, &buffer, 1);
    if (result < 0 && result != UV_EAGAIN)
        return false;
    size_t written = result < 0 ? 0 : (size_t)result;
    if (written == output->length)
        return true;
    text_append(&connection->unwritten, output->bytes + written, output->length - written);
    buffer = (uv_buf_t){.base = connection->unwritten.bytes, .len = connection->unwritten.length};
    return uv_write(&connection->write, stream, &buffer, 1, on_written) == 0;
}

static void connection_flush(struct connection *connection)
{
    struct text *output = &connection->worker->output;
    bool has_more = true;
    while (has_more && connection_is_open(connection) && !connection->unwritten.length) {
        output->length = 0;
        if (connection->session && !connection->protocol->produce(connection->session, output))
            connection->is_ending = true;
        has_more = output->length >= BATCH_BYTES;
        if (output->length && connection->is_counted)
            connection->worker->has_served = true;
        if (connection->tls && !fixture_tls_encrypt(connection->tls, output, connection->is_ending))
            connection->is_ending = true;
        if (!connection_write(connection, output) ||
            (connection->is_ending && !connection->unwritten.length))
            connection_close(connection);
    }
}

static bool protocol_open(struct connection *connection, bool is_h2)
{
    connection->protocol = is_h2 ? &FIXTURE_H2 : &FIXTURE_H1;
    connection->session = connection->protocol->open(connection);
    return connection->session != NULL;
}

/* The first bytes may come one at a time, so those that match the preface are only counted, and
 * replayed once the protocol is known. */
static bool plain_receive(struct connection *connection, const char *bytes, size_t length)
{
    if (!connection->session) {
        size_t *matched = &connection->preface_bytes;
        for (; length && *matched < PREFACE_BYTES && *bytes == PREFACE[*matched]; length--) {
            bytes++;
            (*matched)++;
        }
        if (!length && *matched < PREFACE_BYTES)
            return true;
        if (!protocol_open(connection, *matched == PREFACE_BYTES) ||
            !connection->protocol->receive(connection->session, PREFACE, *matched))
            return false;
    }
    return connection->protocol->receive(connection->session, bytes, length);
}

static bool encrypted_receive(struct connection *connection, const char *bytes, size_t length)
{
    char *plain = connection->worker->scratch;
    if (!fixture_tls_feed(connection->tls, bytes, length))
        return false;
    for (;;) {
        int count = fixture_tls_read(connection->tls, plain, WORKER_BUFFER_BYTES);
        if (count < 0)
            return false;
        if (!connection->session && SSL_is_init_finished(connection->tls) &&
            !protocol_open(connection, fixture_tls_chose_h2(connection->tls)))
            return false;
        if (count == 0)
            return true;
        if (!connection->session ||
            !connection->protocol->receive(connection->session, plain, (size_t)count))
            return false;
    }
}

static void on_buffer_needed(uv_handle_t *socket, size_t suggested, uv_buf_t *buffer)
{
    (void)suggested;
    struct connection *connection = socket->data;
    *buffer = uv_buf_init(connection->worker->input, WORKER_BUFFER_BYTES);
}

static void on_read(uv_stream_t *socket, ssize_t count, const uv_buf_t *buffer)
{
    struct connection *connection = socket->data;
    if (count < 0)
        connection_close(connection);
    if (count <= 0 || connection->is_ending)
        return;
    behaviour_stall(connection->worker->behaviour);
    bool is_sound = connection->tls ? encrypted_receive(connection, buffer->base, (size_t)count)
                                    : plain_receive(connection, buffer->base, (size_t)count);
    /* Flushing even so gets a TLS alert out to the client. */
    connection->is_ending = !is_sound;
    connection_flush(connection);
}

void connection_accept(struct worker *worker)
{
    struct connection *connection = memory_allocate(1, sizeof *connection);
    uv_stream_t *socket = (uv_stream_t *)&connection->socket;
    connection->worker = worker;
    connection->references = 1;
    connection->tls = worker->tls ? fixture_tls_accept(worker->tls) : NULL;
    uv_tcp_init(&worker->loop, &connection->socket);
    socket->data = connection;
    worker->behaviour->stats.connections++;
    if (uv_accept((uv_stream_t *)&worker->listener, socket) || (worker->tls && !connection->tls) ||
        uv_tcp_nodelay(&connection->socket, 1) || uv_read_start(socket, on_buffer_needed, on_read))
        connection_close(connection);
}

static bool path_is_stats(const char *path)
{
    static const char STATS_PATH[] = "/__stats";
    size_t length = sizeof STATS_PATH - 1;
    return strncmp(path, STATS_PATH, length) == 0 && (!path[length] || path[length] == '?');
}

struct reply connection_serve(struct connection *connection, const char *path, int32_t stream_id)
{
    struct worker *worker = connection->worker;
    bool is_first = !connection->has_request;
    connection->has_request = true;
    connection->is_counted = !path_is_stats(path);
    if (!connection->is_counted) {
        /* Looking at the counts must not change them. */
        if (is_first)
            worker->behaviour->stats.connections--;
        return (struct reply){.kind = REPLY_STATS};
    }
    worker->has_served = true;
    struct reply reply = behaviour_serve(worker->behaviour, path);
    if (reply.due_ns) {
        connection->references++;
        alarms_add(&worker->alarms, (struct alarm){reply.due_ns, connection, stream_id});
    }
    return reply;
}

void connection_wake(struct alarm alarm)
{
    struct connection *connection = alarm.connection;
    if (connection_is_open(connection)) {
        behaviour_stall(connection->worker->behaviour);
        connection->protocol->release(connection->session, alarm.stream_id);
        connection_flush(connection);
    }
    connection_unreference(connection);
}

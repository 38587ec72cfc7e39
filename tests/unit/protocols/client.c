#include "tests/unit/protocols/client.h"

#include <stdio.h>
#include <stdlib.h>

struct span span_of(const char *text)
{
    return (struct span){(const uint8_t *)text, strlen(text)};
}

static void on_end(void *owner, struct exchange *exchange, enum exchange_end end, const char *cause)
{
    struct record *record = (struct record *)exchange;
    assert_ptr_equal(exchange->message, ((struct client *)owner)->message);
    assert_int_equal(cause == NULL, end == EXCHANGE_COMPLETE);
    record->end_count++;
    record->end = end;
    snprintf(record->cause, sizeof record->cause, "%s", cause ? cause : "");
}

static void on_body(struct exchange *exchange, struct span piece)
{
    struct record *record = (struct record *)exchange;
    size_t length = strlen(record->shown);
    assert_int_equal(record->end_count, 0);
    assert_true(length + piece.length < sizeof record->shown);
    memcpy(record->shown + length, piece.bytes, piece.length);
}

static void on_field(struct exchange *exchange, bool is_trailer, struct span name,
                     struct span value)
{
    on_body(exchange, span_of(is_trailer ? "[" : "<"));
    on_body(exchange, name);
    on_body(exchange, span_of("="));
    on_body(exchange, value);
    on_body(exchange, span_of(is_trailer ? "]" : ">"));
}

const struct reply_sink client_sink = {on_field, on_body, NULL};

void client_open(struct client *client, const struct protocol_ops *protocol, uint32_t streams,
                 struct message_parts parts)
{
    parts.method = parts.method ? parts.method : "GET";
    parts.authority = parts.authority ? parts.authority : "example.test";
    parts.path = parts.path ? parts.path : "/";
    *client = (struct client){.context = session_context_create(protocol, streams, on_end),
                              .message = message_create(protocol, &parts)};
    client->session = malloc(protocol->session_bytes);
    assert_true(session_open(client->session, client->context, client));
}

void client_close(struct client *client)
{
    session_close(client->session);
    free(client->session);
    session_context_destroy(client->context);
    message_destroy(client->message);
}

struct record *client_submit(struct client *client)
{
    assert_true(client->record_count < COUNT(client->records));
    assert_true(session_free_streams(client->session) > 0);
    struct record *record = &client->records[client->record_count++];
    record->exchange.message = client->message;
    assert_true(session_submit(client->session, &record->exchange));
    return record;
}

size_t client_flush(struct client *client)
{
    for (size_t total = 0;;) {
        bool has_output = session_has_output(client->session);
        size_t length = session_output(client->session).length;
        if (length == 0)
            return total;
        assert_true(has_output);
        assert_true(length <= SESSION_OUTPUT_MAX);
        total += length;
    }
}

void client_feed(struct client *client, struct span input, uint64_t seed)
{
    for (uint64_t turn = 0; input.length > 0; turn++) {
        size_t longest = input.length > 4096 ? 4096 : 1 + seed % 23;
        size_t length = seed ? 1 + random_at(seed, turn) % longest : input.length;
        length = length < input.length ? length : input.length;
        /* A block of its own lets the sanitizer see a read past the piece. */
        uint8_t *piece = malloc(length);
        memcpy(piece, input.bytes, length);
        uint64_t skippable = seed % 2 ? session_skippable(client->session) : 0;
        memset(piece, '\n', skippable < length ? skippable : length);
        session_receive(client->session, (struct span){piece, length});
        free(piece);
        input.bytes += length;
        input.length -= length;
    }
}

void assert_ended(const struct record *record, enum exchange_end end)
{
    assert_int_equal(record->end_count, 1);
    if (record->end != end)
        fail_msg("ended as %d (%s), not as %d", record->end, record->cause, end);
}

/* Messages with holes. */
#include <stdlib.h>

#include "tests/unit/protocols/client.h"

static uint8_t *context_write(const void *part, const void *context, uint8_t *out)
{
    return mempcpy(mempcpy(out, part, strlen(part)), context, strlen(context));
}

static void test_the_length_follows_the_body(void **state)
{
    (void)state;
    static const char expected[] = "PUT /0123456789 HTTP/1.1\r\nHost: h0123456789\r\n"
                                   "Content-Length: 11\r\n\r\nb0123456789";
    struct client client;
    client_open(&client, protocol_find("h1"), 1,
                (struct message_parts){.method = "PUT",
                                       .path = "",
                                       .headers = &(struct header){"Host", ""},
                                       .header_count = 1,
                                       .varying_path = {"/", 11},
                                       .varying_body = {"b", 11},
                                       .varying_headers = &(struct varying){"h", 11}});
    void *buffer = malloc(message_buffer_bytes(client.message));
    struct exchange exchange = {
        .message = message_fill(client.message, buffer, 0, context_write, "0123456789")};
    assert_true(session_submit(client.session, &exchange));
    struct span output = session_output(client.session);
    assert_int_equal(output.length, strlen(expected));
    assert_memory_equal(output.bytes, expected, output.length);
    client_close(&client);
    free(buffer);
}

/* Otherwise it would be sent with the values of the next request to use its buffer. */
static void test_an_abandoned_request_is_never_encoded(void **state)
{
    (void)state;
    static const uint8_t settings[] = {0, 0, 0, 4, 0, 0, 0, 0, 0};
    struct client client;
    client_open(&client, protocol_find("h2"), 2,
                (struct message_parts){.path = "", .varying_path = {"/", 8}});
    client_feed(&client, (struct span){settings, sizeof settings}, 0);
    client_flush(&client);
    void *buffer = malloc(message_buffer_bytes(client.message));
    struct exchange exchange = {.message =
                                    message_fill(client.message, buffer, 0, context_write, "a")};
    assert_true(session_submit(client.session, &exchange));
    session_abandon(client.session, &exchange);
    exchange.message = message_fill(client.message, buffer, 0, context_write, "b");
    assert_true(session_submit(client.session, &exchange));

    struct span output = session_output(client.session);
    size_t headers_frames = 0;
    for (size_t at = 0; at < output.length; at += 9U + output.bytes[at + 2])
        headers_frames += output.bytes[at + 3] == 1;
    assert_int_equal(headers_frames, 1);
    client_close(&client);
    free(buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_length_follows_the_body),
        cmocka_unit_test(test_an_abandoned_request_is_never_encoded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

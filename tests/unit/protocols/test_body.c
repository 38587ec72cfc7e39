#include <stdio.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

#include "tests/unit/protocols/client.h"

enum {
    PADDING_BYTES = 40000,
    GZIP = MAX_WBITS + 16,
};

/* Appends `padding` times "a", and then `text`, as one stream. */
static size_t pack(uint8_t *out, size_t size, int window_bits, size_t padding, const char *text)
{
    static uint8_t letters[PADDING_BYTES];
    memset(letters, 'a', sizeof letters);
    z_stream stream = {.avail_out = (uInt)size};
    stream.next_out = out;
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, window_bits, 8, Z_RLE), Z_OK);
    while (padding > 0) {
        stream.next_in = letters;
        stream.avail_in = (uInt)(padding < sizeof letters ? padding : sizeof letters);
        padding -= stream.avail_in;
        assert_int_equal(deflate(&stream, Z_NO_FLUSH), Z_OK);
    }
    stream.next_in = (const uint8_t *)text;
    stream.avail_in = (uInt)strlen(text);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return size - stream.avail_out;
}

static struct record check(const char *coding, struct span body, const char *expected,
                           uint64_t seed)
{
    struct client client;
    client_open(&client, protocol_find("h1"), 1, (struct message_parts){.expected_body = expected});
    struct record *record = client_submit(&client);
    client_flush(&client);
    char head[200];
    snprintf(head, sizeof head,
             "HTTP/1.1 200 OK\r\nContent-Encoding: %s\r\nContent-Length: %zu\r\n\r\n", coding,
             body.length);
    client_feed(&client, span_of(head), seed);
    client_feed(&client, body, seed);
    assert_int_equal(record->exchange.body_bytes, body.length);
    client_close(&client);
    return *record;
}

static void assert_holds_needle(const char *coding, struct span body)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct record found = check(coding, body, "aneedle", seed);
        struct record missing = check(coding, body, "needles", seed);
        assert_ended(&found, EXCHANGE_COMPLETE);
        assert_ended(&missing, EXCHANGE_COMPLETE);
        assert_true(found.exchange.body_matches && !missing.exchange.body_matches);
    }
}

static void test_each_coding_is_decoded_at_any_split(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        int window_bits;
    } codings[] = {{"gzip", GZIP},
                   {"identity, X-Gzip ", GZIP},
                   {"deflate", MAX_WBITS},
                   {"deflate", -MAX_WBITS}};
    uint8_t body[1000];
    for (size_t i = 0; i < COUNT(codings); i++) {
        size_t length = pack(body, sizeof body, codings[i].window_bits, PADDING_BYTES, "needle");
        assert_holds_needle(codings[i].name, (struct span){body, length});
    }
    size_t length = pack(body, sizeof body, GZIP, PADDING_BYTES, "nee");
    length += pack(body + length, sizeof body - length, GZIP, 0, "dle");
    assert_holds_needle("gzip", (struct span){body, length});
#ifdef ABLOAD_BROTLI
    static const uint8_t brotli[] =
        "\x1b\x45\x9c\xf8\x25\xc3\xca\xd8\x52\x10\x49\x1e\x2b\x04\x5a\x3a\x7f\x12"
        "\x00\x11\xd7\x01";
    assert_holds_needle("br", (struct span){brotli, sizeof brotli - 1});
#endif
#ifdef ABLOAD_ZSTD
    static const uint8_t zstd[] =
        "\x28\xb5\x2f\xfd\x04\x58\x85\x00\x00\x40\x61\x61\x6e\x65\x65\x64\x6c\x65"
        "\x01\x00\x3b\x1c\x1d\x60\x01\xc6\x71\xf0\x7b";
    assert_holds_needle("zstd", (struct span){zstd, sizeof zstd - 1});
#endif
}

static void test_decoding_has_a_limit(void **state)
{
    (void)state;
    static uint8_t body[SESSION_DECODED_BYTES_MAX / 200];
    size_t length = pack(body, sizeof body, GZIP, SESSION_DECODED_BYTES_MAX - 1, "xy");
    assert_true(check("gzip", (struct span){body, length}, "x", 0).exchange.body_matches);
    struct record record = check("gzip", (struct span){body, length}, "y", 0);
    assert_ended(&record, EXCHANGE_UNREADABLE);
    assert_contains(record.cause, "64 MiB");
}

static void test_an_unknown_coding_is_named_unless_the_text_is_there(void **state)
{
    (void)state;
    assert_true(check("UTF-8", span_of("needle"), "needle", 0).exchange.body_matches);
    struct record record = check("gzip, \x1b[m", span_of("hay"), "needle", 0);
    assert_ended(&record, EXCHANGE_UNREADABLE);
    assert_contains(record.cause, "gzip,?[m");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_coding_is_decoded_at_any_split),
        cmocka_unit_test(test_decoding_has_a_limit),
        cmocka_unit_test(test_an_unknown_coding_is_named_unless_the_text_is_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* HTTP/2 against frames made by hand. */
#include <nghttp2/nghttp2.h>

#include "tests/unit/protocols/client.h"

/* HPACK: entries of the static table, and literals with a name from it. */
#define STATUS_200 "\x88"
#define STATUS_103 "\x08\003103"
#define LENGTH_5 "\x0f\x0d\0015"
#define UPPER_CASE_FIELD "\x10\001A\001b"

enum {
    END_HEADERS = NGHTTP2_FLAG_END_HEADERS,
    END_STREAM = NGHTTP2_FLAG_END_STREAM,
};

struct frames {
    uint8_t bytes[1024];
    size_t length;
};

static void number_put(uint8_t *bytes, uint32_t number)
{
    for (int i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(number >> (24 - 8 * i));
}

static void frames_add(struct frames *frames, uint8_t type, uint8_t flags, uint32_t id,
                       struct span payload)
{
    uint8_t *frame = frames->bytes + frames->length;
    number_put(frame, (uint32_t)payload.length << 8 | type);
    frame[4] = flags;
    number_put(frame + 5, id);
    memcpy(frame + 9, payload.bytes, payload.length);
    frames->length += 9 + payload.length;
}

static void client_hear(struct client *client, uint8_t type, uint8_t flags, uint32_t id,
                        struct span payload)
{
    struct frames frames;
    frames.length = 0;
    frames_add(&frames, type, flags, id, payload);
    session_receive(client->session, (struct span){frames.bytes, frames.length});
}

static void client_hear_limit(struct client *client, uint8_t limit)
{
    const uint8_t payload[] = {0, NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, 0, 0, 0, limit};
    client_hear(client, NGHTTP2_SETTINGS, 0, 0, (struct span){payload, sizeof payload});
}

static void client_hear_reset(struct client *client, uint32_t id, uint8_t code)
{
    client_hear(client, NGHTTP2_RST_STREAM, 0, id, (struct span){(uint8_t[]){0, 0, 0, code}, 4});
}

static void client_hear_success(struct client *client, uint32_t id)
{
    client_hear(client, NGHTTP2_HEADERS, END_HEADERS | END_STREAM, id, span_of(STATUS_200));
}

/* Leaves `count` requests under way on streams 1, 3 and so on, out of 8 allowed. */
static void client_start(struct client *client, int count, struct message_parts parts)
{
    client_open(client, protocol_find("h2"), 50, parts);
    client_flush(client);
    client_hear_limit(client, 8);
    while (count-- > 0)
        client_submit(client);
    client_flush(client);
}

static struct frames frames_mixed(void)
{
    struct frames frames = {0};
    frames_add(&frames, NGHTTP2_HEADERS, END_HEADERS, 1, span_of(STATUS_103 "\x10\001c\001d"));
    frames_add(&frames, NGHTTP2_HEADERS, 0, 1, span_of(STATUS_200));
    frames_add(&frames, NGHTTP2_CONTINUATION, END_HEADERS, 1, span_of(LENGTH_5));
    frames_add(&frames, NGHTTP2_HEADERS, END_HEADERS, 3, span_of(STATUS_200));
    frames_add(&frames, NGHTTP2_DATA, NGHTTP2_FLAG_PADDED, 1,
               (struct span){(const uint8_t *)"\1hel", 5});
    frames_add(&frames, NGHTTP2_DATA, END_STREAM, 3, span_of("other"));
    frames_add(&frames, NGHTTP2_DATA, 0, 1, span_of("lo"));
    frames_add(&frames, NGHTTP2_HEADERS, END_HEADERS | END_STREAM, 1, span_of("\x10\001a\001b"));
    return frames;
}

static void test_replies_end_alike_at_any_split(void **state)
{
    (void)state;
    struct frames frames = frames_mixed();
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct client client;
        client_start(&client, 2, (struct message_parts){.expected_body = "ello"});
        client_feed(&client, (struct span){frames.bytes, frames.length}, seed);
        for (int i = 0; i < 2; i++) {
            assert_ended(&client.records[i], EXCHANGE_COMPLETE);
            assert_int_equal(client.records[i].exchange.status, 200);
            assert_int_equal(client.records[i].exchange.body_bytes, 5);
            assert_int_equal(client.records[i].exchange.body_matches, i == 0);
        }
        assert_int_equal(session_free_streams(client.session), 8);
        client_close(&client);
    }
}

static void test_a_sink_is_shown_each_final_reply(void **state)
{
    (void)state;
    struct frames frames = frames_mixed();
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct client client;
        client_start(&client, 2, (struct message_parts){.sink = &client_sink});
        client_feed(&client, (struct span){frames.bytes, frames.length}, seed);
        assert_string_equal(client.records[0].shown, "<content-length=5>hello[a=b]");
        assert_string_equal(client.records[1].shown, "other");
        client_close(&client);
    }
}

static void test_cut_or_damaged_replies_end_once(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 4000; seed++) {
        struct frames frames = frames_mixed();
        bool is_cut = seed < frames.length;
        for (uint64_t i = 0; !is_cut && i <= seed % 3; i++)
            frames.bytes[random_at(seed, i) % 256 * frames.length / 256] ^=
                (uint8_t)(1 << random_at(seed, 9 + i) % 8);
        struct client client;
        client_start(&client, 3, (struct message_parts){0});
        session_abandon(client.session, &client.records[2].exchange);
        client_submit(&client);
        client_feed(&client, (struct span){frames.bytes, is_cut ? seed : frames.length}, seed);
        if (seed % 2)
            client_flush(&client);
        session_end(client.session, NULL);
        for (int i = 0; i < 4; i++)
            assert_int_equal(client.records[i].end_count, i != 2);
        if (is_cut) {
            assert_ended(&client.records[0], seed == 0 ? EXCHANGE_UNANSWERED : EXCHANGE_RESET);
            assert_ended(&client.records[3], seed % 2 ? EXCHANGE_RESET : EXCHANGE_TURNED_AWAY);
        }
        client_close(&client);
    }
}

static void test_the_stream_limit_is_kept(void **state)
{
    (void)state;
    struct client client;
    client_open(&client, protocol_find("h2"), 50, (struct message_parts){0});
    assert_int_equal(client.session->state, SESSION_OPENING);
    client_hear_limit(&client, 0);
    assert_int_equal(session_free_streams(client.session), 0);
    client_hear_limit(&client, 2);
    assert_int_equal(client.session->streams, 2);
    struct record *sent = client_submit(&client);
    client_flush(&client);
    session_abandon(client.session, &client_submit(&client)->exchange);
    session_abandon(client.session, &sent->exchange);
    assert_int_equal(session_free_streams(client.session), 0);
    client_flush(&client);
    assert_int_equal(session_free_streams(client.session), 2);
    client_close(&client);
}

static void test_an_unanswered_ping_ends_the_connection(void **state)
{
    (void)state;
    for (int is_answered = 0; is_answered < 2; is_answered++) {
        struct client client;
        client_start(&client, 1, (struct message_parts){0});
        session_abandon(client.session, &client.records[0].exchange);
        struct record *later = client_submit(&client);
        client_flush(&client);
        if (is_answered)
            client_hear(&client, NGHTTP2_PING, NGHTTP2_FLAG_ACK, 0,
                        (struct span){(uint8_t[8]){0}, 8});
        session_abandon(client.session, &later->exchange);
        assert_int_equal(client.session->state, is_answered ? SESSION_OPEN : SESSION_OVER);
        client_close(&client);
    }
}

static void test_goaway_turns_away_what_was_not_processed(void **state)
{
    (void)state;
    struct client client;
    client_start(&client, 2, (struct message_parts){0});
    client_submit(&client);
    client_hear(&client, NGHTTP2_GOAWAY, 0, 0, (struct span){(uint8_t[8]){127, 255, 255, 255}, 8});
    assert_ended(&client.records[2], EXCHANGE_TURNED_AWAY);
    client_flush(&client);
    client_hear(&client, NGHTTP2_GOAWAY, 0, 0, (struct span){(uint8_t[8]){0, 0, 0, 1}, 8});
    assert_ended(&client.records[1], EXCHANGE_TURNED_AWAY);
    assert_int_equal(client.session->state, SESSION_DRAINING);
    client_hear_success(&client, 1);
    assert_ended(&client.records[0], EXCHANGE_COMPLETE);
    assert_int_equal(client.session->state, SESSION_OVER);
    client_close(&client);
}

static void test_a_fault_in_one_stream_spares_the_others(void **state)
{
    (void)state;
    struct client client;
    client_start(&client, 6, (struct message_parts){0});
    client_hear_reset(&client, 1, NGHTTP2_REFUSED_STREAM);
    client_hear_reset(&client, 3, NGHTTP2_NO_ERROR);
    client_hear(&client, NGHTTP2_HEADERS, END_HEADERS, 5, span_of(STATUS_200));
    client_hear_reset(&client, 5, NGHTTP2_REFUSED_STREAM);
    client_hear_success(&client, 7);
    client_hear(&client, NGHTTP2_HEADERS, END_HEADERS, 9, span_of(STATUS_200 UPPER_CASE_FIELD));
    client_hear(&client, NGHTTP2_HEADERS, END_HEADERS, 11, span_of(STATUS_200 LENGTH_5));
    client_hear(&client, NGHTTP2_DATA, END_STREAM, 11, span_of("hell"));
    client_flush(&client);
    const enum exchange_end ends[] = {EXCHANGE_REFUSED,  EXCHANGE_RESET,     EXCHANGE_RESET,
                                      EXCHANGE_COMPLETE, EXCHANGE_MALFORMED, EXCHANGE_MALFORMED};
    for (size_t i = 0; i < COUNT(ends); i++)
        assert_ended(&client.records[i], ends[i]);
    /* From 1.67 on, nghttp2 itself ends the connection over a malformed reply. */
    if (nghttp2_version(0x014300) == NULL)
        assert_int_equal(session_free_streams(client.session), 8);
    client_close(&client);
}

static void test_a_reply_during_an_upload_is_complete(void **state)
{
    (void)state;
    static const uint8_t body[1000000];
    struct client client;
    client_start(&client, 2, (struct message_parts){.method = "PUT", .body = {body, sizeof body}});
    client_hear_success(&client, 1);
    client_hear_success(&client, 3);
    client_hear_reset(&client, 3, NGHTTP2_NO_ERROR);
    client_flush(&client);
    assert_ended(&client.records[0], EXCHANGE_COMPLETE);
    assert_ended(&client.records[1], EXCHANGE_COMPLETE);
    assert_int_equal(session_free_streams(client.session), 8);
    client_close(&client);
}

static void test_late_replies_and_empty_frames_are_no_flood(void **state)
{
    (void)state;
    struct client client;
    client_start(&client, 1, (struct message_parts){0});
    client_hear(&client, NGHTTP2_HEADERS, END_HEADERS, 1, span_of(STATUS_200));
    for (uint32_t id = 3; id < 30000; id += 2) {
        struct exchange late = {.message = client.message};
        assert_true(session_submit(client.session, &late));
        client_flush(&client);
        session_abandon(client.session, &late);
        client_flush(&client);
        client_hear(&client, NGHTTP2_PING, NGHTTP2_FLAG_ACK, 0, span_of("12345678"));
        client_hear(&client, NGHTTP2_HEADERS, END_HEADERS, id, span_of(STATUS_200));
        client_hear(&client, NGHTTP2_DATA, END_STREAM, id, span_of("late"));
        client_hear(&client, NGHTTP2_DATA, 0, 1, span_of(""));
        assert_int_equal(client.session->state, SESSION_OPEN);
    }
    client_hear(&client, NGHTTP2_DATA, END_STREAM, 1, span_of(""));
    assert_ended(client.records, EXCHANGE_COMPLETE);
    client_close(&client);
}

static void test_floods_are_malformed(void **state)
{
    (void)state;
    static const struct {
        uint8_t type, flags, id;
        const char *payload;
    } floods[] = {
        {NGHTTP2_PING, 0, 0, "12345678"}, {NGHTTP2_SETTINGS, 0, 0, ""},
        {NGHTTP2_CONTINUATION, 0, 1, ""}, {NGHTTP2_HEADERS, END_HEADERS, 1, STATUS_103},
        {0x77, 0, 0, "unknown"},
    };
    for (size_t i = 0; i < 2 * COUNT(floods); i++) {
        struct client client;
        client_start(&client, 1, (struct message_parts){0});
        if (floods[i / 2].type == NGHTTP2_CONTINUATION)
            client_hear(&client, NGHTTP2_HEADERS, 0, 1, span_of(STATUS_200));
        for (int turn = 0; turn < 20000; turn++) {
            client_hear(&client, floods[i / 2].type, floods[i / 2].flags, floods[i / 2].id,
                        span_of(floods[i / 2].payload));
            if (i % 2)
                client_flush(&client);
        }
        assert_ended(&client.records[0], EXCHANGE_MALFORMED);
        assert_int_equal(client.session->state, SESSION_BROKEN);
        client_close(&client);
    }
}

static void test_headers_may_be_long_but_not_endless(void **state)
{
    (void)state;
    /* A literal field of a one-byte name and a value of 127 + 73 bytes. */
    uint8_t field[5 + 200] = {0x10, 1, 'a', 127, 73};
    memset(field + 5, 'v', 200);
    struct client client;
    client_start(&client, 2, (struct message_parts){0});
    for (uint32_t id = 1; id <= 3; id += 2) {
        client_hear(&client, NGHTTP2_HEADERS, END_STREAM, id, span_of(STATUS_200));
        for (int count = id == 1 ? 500 : 6000; count-- > 0;)
            client_hear(&client, NGHTTP2_CONTINUATION, count ? 0 : END_HEADERS, id,
                        (struct span){field, sizeof field});
    }
    assert_ended(&client.records[0], EXCHANGE_COMPLETE);
    assert_ended(&client.records[1], EXCHANGE_MALFORMED);
    client_close(&client);
}

static void test_a_broken_connection_says_why(void **state)
{
    (void)state;
    static const char *const answers[][2] = {{"HTTP/1.1 400 Bad\r\n", "--protocol h1"},
                                             {"\x15\x03\x03", "https://"},
                                             {"", "did not answer in HTTP/2"}};
    struct client client;
    for (size_t i = 0; i < COUNT(answers); i++) {
        client_open(&client, protocol_find("h2"), 1, (struct message_parts){0});
        client_feed(&client, span_of(answers[i][0]), 0);
        session_end(client.session, NULL);
        assert_int_equal(client.session->state, SESSION_BROKEN);
        assert_contains(client.session->context->failure, answers[i][1]);
        client_close(&client);
    }
    client_start(&client, 1, (struct message_parts){0});
    client_submit(&client);
    client_hear(&client, NGHTTP2_DATA, 0, 0, span_of("x"));
    assert_ended(&client.records[0], EXCHANGE_MALFORMED);
    assert_ended(&client.records[1], EXCHANGE_TURNED_AWAY);
    assert_contains(client.session->context->failure, "PROTOCOL_ERROR");
    client_close(&client);
}

static void test_an_upgrade_carries_the_first_request(void **state)
{
    (void)state;
    static const uint8_t body[200000];
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct client client;
        client_open(&client, protocol_find("h2c-upgrade"), 4,
                    (struct message_parts){.body = {body, seed % 3 * 100000}});
        struct record *first = client_submit(&client);
        struct span head = session_output(client.session);
        assert_true(head.bytes && memmem(head.bytes, head.length, "\r\nUpgrade: h2c\r\n", 16));
        client_feed(&client,
                    span_of("HTTP/1.1 101 Yes\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n"),
                    seed);
        assert_int_equal(session_free_streams(client.session), 0);
        size_t uploaded = 0;
        while (uploaded < seed % 3 * 100000)
            uploaded += session_output(client.session).length;
        assert_int_equal(uploaded, seed % 3 * 100000);
        assert_memory_equal(session_output(client.session).bytes, "PRI * ", 6);
        client_hear_limit(&client, 8);
        assert_int_equal(session_free_streams(client.session), 3);
        client_hear_success(&client, 1);
        assert_ended(first, EXCHANGE_COMPLETE);
        assert_int_equal(session_free_streams(client.session), 4);
        client_close(&client);
    }
}

static void test_a_declined_upgrade_is_no_fallback(void **state)
{
    (void)state;
    struct client client;
    client_open(&client, protocol_find("h2c-upgrade"), 4, (struct message_parts){0});
    struct record *record = client_submit(&client);
    client_flush(&client);
    client_feed(&client, span_of("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"), 0);
    assert_ended(record, EXCHANGE_MALFORMED);
    assert_contains(record->cause, "--protocol h1");
    client_close(&client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_replies_end_alike_at_any_split),
        cmocka_unit_test(test_a_sink_is_shown_each_final_reply),
        cmocka_unit_test(test_cut_or_damaged_replies_end_once),
        cmocka_unit_test(test_the_stream_limit_is_kept),
        cmocka_unit_test(test_an_unanswered_ping_ends_the_connection),
        cmocka_unit_test(test_goaway_turns_away_what_was_not_processed),
        cmocka_unit_test(test_a_fault_in_one_stream_spares_the_others),
        cmocka_unit_test(test_a_reply_during_an_upload_is_complete),
        cmocka_unit_test(test_late_replies_and_empty_frames_are_no_flood),
        cmocka_unit_test(test_floods_are_malformed),
        cmocka_unit_test(test_headers_may_be_long_but_not_endless),
        cmocka_unit_test(test_a_broken_connection_says_why),
        cmocka_unit_test(test_an_upgrade_carries_the_first_request),
        cmocka_unit_test(test_a_declined_upgrade_is_no_fallback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

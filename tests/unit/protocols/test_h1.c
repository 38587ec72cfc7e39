#include <stdlib.h>

#include "tests/unit/protocols/client.h"

#define OK "HTTP/1.1 200 OK\r\n"
#define HELLO "Content-Length: 5\r\n\r\nhello"
#define CHUNKED "Transfer-Encoding: chunked\r\n\r\n"
#define GRPC "Content-Type: application/grpc+proto\r\n"
#define GRPC_WEB_TEXT "Content-Type: application/grpc-web-text\r\n"
#define OPTIONS "one, two, three, four, five, six, seven, eight, "
#define CHUNKS "2;a=b\r\nhe\r\n3\r\nllo\r\n0\r\nSum: 1\r\n\r\n"

/* The state is that before the connection closes, and the rest that after it. */
static const struct reply {
    const char *method, *text;
    enum session_state state;
    enum exchange_end end;
    int status, body_bytes;
    const char *cause;
} REPLIES[] = {
    {"GET", OK HELLO, SESSION_OPEN, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", OK CHUNKED CHUNKS, SESSION_OPEN, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", "HTTP/1.1 503\r\n" HELLO, SESSION_OPEN, EXCHANGE_COMPLETE, 503, 5, ""},
    {"GET", OK "Content-Length: 5\r\n" HELLO, SESSION_OPEN, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", "HTTP/1.1 200 OK\nA: b\nContent-Length: 5\n\nhello", SESSION_OPEN, EXCHANGE_COMPLETE,
     200, 5, ""},
    {"GET", OK "Content-Length: 5\r\n" CHUNKED CHUNKS, SESSION_BROKEN, EXCHANGE_MALFORMED, 0, 0,
     "Transfer-Encoding"},
    {"GET", OK CHUNKED "2 \r\nhe\r\n3 ; a = \"\\\";\"\nllo\n00\nA: b\n\n", SESSION_OPEN,
     EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", OK CHUNKED "1\r\nxy\r\n", SESSION_BROKEN, EXCHANGE_MALFORMED, 200, 1, "chunk size"},
    {"GET", OK CHUNKED "\r\n", SESSION_BROKEN, EXCHANGE_MALFORMED, 200, 0, "chunk size"},
    {"GET", OK CHUNKED "10000000000000000\r\n", SESSION_BROKEN, EXCHANGE_MALFORMED, 200, 0,
     "chunk size"},
    {"GET", "HTTP/1.2 200 OK\r\n" HELLO, SESSION_OPEN, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", "HTTP/2.0 200 OK\r\n" HELLO, SESSION_BROKEN, EXCHANGE_MALFORMED, 0, 0, "version"},
    {"GET", OK "Content-Length: 5, 5\r\n" HELLO, SESSION_OPEN, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", OK "Content-Length: 5, 6\r\n\r\n", SESSION_BROKEN, EXCHANGE_MALFORMED, 0, 0,
     "Content-Length"},
    {"GET", OK "Content-Length: 5 5\r\n\r\n", SESSION_BROKEN, EXCHANGE_MALFORMED, 0, 0,
     "Content-Length"},
    {"GET", OK "Content-Length: -5\r\n\r\n", SESSION_BROKEN, EXCHANGE_MALFORMED, 0, 0,
     "Content-Length"},
    {"GET", OK "Content-Length:\r\n\r\n", SESSION_BROKEN, EXCHANGE_MALFORMED, 0, 0,
     "Content-Length"},
    {"GET", OK "Content-Length: 0\r\n\r\n", SESSION_OPEN, EXCHANGE_COMPLETE, 200, 0, ""},
    {"GET", OK "Transfer-Encoding : chunked\r\n\r\n" CHUNKS, SESSION_OPEN, EXCHANGE_COMPLETE, 200,
     5, ""},
    {"GET", OK "Empty:\r\nBlank: \r\n" CHUNKED CHUNKS, SESSION_OPEN, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", "HTTP/1.1 200 OK\nEmpty:\n" CHUNKED CHUNKS, SESSION_OPEN, EXCHANGE_COMPLETE, 200, 5,
     ""},
    {"GET", OK "Transfer-Encoding: ,Chunked ,\r\n\r\n" CHUNKS, SESSION_OPEN, EXCHANGE_COMPLETE, 200,
     5, ""},
    {"GET", OK "Transfer-Encoding: chunked\r\n" HELLO, SESSION_BROKEN, EXCHANGE_MALFORMED, 0, 0,
     "both"},
    {"HEAD", OK "Content-Length: 5\r\n" CHUNKED, SESSION_OPEN, EXCHANGE_COMPLETE, 200, 0, ""},
    {"HEAD", OK "Transfer-Encoding: chunked\r\nContent-Length: 5\r\n\r\n", SESSION_OPEN,
     EXCHANGE_COMPLETE, 200, 0, ""},
    {"GET", "HTTP/1.1 304 Same\r\nContent-Length: 5\r\n" CHUNKED, SESSION_OPEN, EXCHANGE_COMPLETE,
     304, 0, ""},
    {"GET", OK "Grpc-Status: 14\r\n" HELLO, SESSION_OPEN, EXCHANGE_CALL_FAILED, 200, 5,
     "14 (UNAVAILABLE)"},
    {"GET", OK "grpc-status: x\r\n\r\nhello", SESSION_OPEN, EXCHANGE_CALL_FAILED, 200, 5,
     "cannot be read"},
    {"GET", OK "grpc-status: 0\r\n" CHUNKED "0\r\nA: b\r\ngrpc-status: 8 \r\n\r\n", SESSION_OPEN,
     EXCHANGE_CALL_FAILED, 200, 0, "8 (RESOURCE"},
    {"GET", OK GRPC CHUNKED "0\r\ngrpc-status:0\r\n\r\n", SESSION_OPEN, EXCHANGE_COMPLETE, 200, 0,
     ""},
    {"GET", OK GRPC HELLO, SESSION_OPEN, EXCHANGE_CALL_FAILED, 200, 5, "without a grpc-status"},
    {"GET", OK GRPC_WEB_TEXT "\r\nAAAAAAJoaQ==gAAAAA1ncnBjLXN0YXR1czow", SESSION_OPEN,
     EXCHANGE_COMPLETE, 200, 36, ""},
    {"GET", OK GRPC_WEB_TEXT "\r\nAAAAAAJoaQ==gAAAAA1ncnBjLXN0YXR1czo1", SESSION_OPEN,
     EXCHANGE_CALL_FAILED, 200, 36, "5 (NOT_FOUND)"},
    {"GET", OK "Content-Length:\r\n 5,\r\n 5\r\nA: b\r\n\r\nhello", SESSION_OPEN, EXCHANGE_COMPLETE,
     200, 5, ""},
    {"GET", OK "Content-Len: 1\r\nContent-Lengthy: 2\r\nA: b\r\n Content-Length: 3\r\n" HELLO "!",
     SESSION_OVER, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", "\r\n" OK " CONTENT-LENGTH : 5\r\n\r\nhello!", SESSION_OVER, EXCHANGE_COMPLETE, 200, 5,
     ""},
    {"GET", OK "Date: Thursday, or so\r\n\r\nContent-Length: 1\r\n\r\n", SESSION_OPEN,
     EXCHANGE_COMPLETE, 200, 21, ""},
    {"GET", OK "Content-Length: 5\rA: b\r\n", SESSION_BROKEN, EXCHANGE_MALFORMED, 0, 0, "LF"},
    {"GET", OK "Content-Length 5\r\n", SESSION_BROKEN, EXCHANGE_MALFORMED, 0, 0, "space"},
    {"GET", OK "Folded: a\r\n b\r\n" HELLO, SESSION_OPEN, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", OK "Connection: upgrade\r\nUpgrade: h2\r\n" HELLO, SESSION_OPEN, EXCHANGE_COMPLETE, 200,
     5, ""},
    {"HEAD", OK "Content-Length: 5\r\n\r\n", SESSION_OPEN, EXCHANGE_COMPLETE, 200, 0, ""},
    {"HEAD", OK "\r\n", SESSION_OPEN, EXCHANGE_COMPLETE, 200, 0, ""},
    {"GET", "HTTP/1.1 204 None\r\n" CHUNKED, SESSION_OPEN, EXCHANGE_COMPLETE, 204, 0, ""},
    {"GET", "HTTP/1.1 304 Same\r\nContent-Length: 5\r\n\r\n", SESSION_OPEN, EXCHANGE_COMPLETE, 304,
     0, ""},
    {"GET", "HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 103 Hints\r\nContent-Length: 9\r\n\r\n" OK HELLO,
     SESSION_OPEN, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", OK "Content-Length:\t5 \t\r\n\r\nh\tl\to", SESSION_OPEN, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", OK "Transfer-Encoding: chunked\t\r\n\r\n5\r\nhello\r\n0\r\n\r\n", SESSION_OPEN,
     EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", OK "Connection: a,\r\n CLOSE\r\n" HELLO, SESSION_OVER, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", OK "Connection: " OPTIONS OPTIONS OPTIONS "close\r\n" HELLO, SESSION_OVER,
     EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", "HTTP/1.0 200 OK\r\nConnection: a, keep-alive\r\n" HELLO, SESSION_OPEN,
     EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", OK "Connection: close\t\r\n" HELLO, SESSION_OVER, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", OK "\r\nhello", SESSION_OPEN, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", OK "Transfer-Encoding: gzip\r\n\r\nhello", SESSION_OPEN, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", OK "Connection: close\r\n" HELLO, SESSION_OVER, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", "HTTP/1.0 200 OK\r\n" HELLO, SESSION_OVER, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", "HTTP/1.0 200 OK\r\nConnection: Keep-Alive\r\n" HELLO, SESSION_OPEN, EXCHANGE_COMPLETE,
     200, 5, ""},
    {"GET", OK HELLO OK HELLO, SESSION_OVER, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", OK HELLO "\r\n", SESSION_OVER, EXCHANGE_COMPLETE, 200, 5, ""},
    {"GET", "", SESSION_OPEN, EXCHANGE_UNANSWERED, 0, 0, "without a reply"},
    {"GET", "HTTP/1.1 103 Hints\r\n\r\n", SESSION_OPEN, EXCHANGE_RESET, 0, 0, "middle"},
    {"GET", OK "Content-Length: 6\r\n\r\nhello", SESSION_OPEN, EXCHANGE_RESET, 200, 5, "middle"},
    {"GET", OK CHUNKED "1\r\nx\r\nzz\r\n", SESSION_BROKEN, EXCHANGE_MALFORMED, 200, 1,
     "chunk size"},
    {"GET", OK "Content-Length: 4\r\n" HELLO, SESSION_BROKEN, EXCHANGE_MALFORMED, 0, 0,
     "Content-Length"},
    {"GET", "HTTP/1.1 101 Switch\r\n\r\n", SESSION_BROKEN, EXCHANGE_MALFORMED, 0, 0, "101"},
    {"GET", "HTTP/1.1 099 Odd\r\n\r\n", SESSION_BROKEN, EXCHANGE_MALFORMED, 0, 0, "status"},
    {"GET", "\x15\x03\x03", SESSION_BROKEN, EXCHANGE_MALFORMED, 0, 0, "https://"},
    {"GET", "SSH-2.0\r\n", SESSION_BROKEN, EXCHANGE_MALFORMED, 0, 0, "not HTTP"},
};

static struct record *client_ask(struct client *client, struct message_parts parts)
{
    client_open(client, protocol_find("h1"), 1, parts);
    struct record *record = client_submit(client);
    client_flush(client);
    return record;
}

static void test_replies_end_alike_at_any_split(void **state)
{
    (void)state;
    for (const struct reply *reply = REPLIES; reply < REPLIES + COUNT(REPLIES); reply++) {
        for (uint64_t seed = 0; seed < 100; seed++) {
            struct client client;
            struct record *record =
                client_ask(&client, (struct message_parts){.method = reply->method});
            client_feed(&client, span_of(reply->text), seed);
            if (client.session->state != reply->state)
                fail_msg("state %d (%s) after %s", client.session->state, record->cause,
                         reply->text);
            session_end(client.session, NULL);
            assert_ended(record, reply->end);
            assert_int_equal(record->exchange.status, reply->status);
            assert_int_equal(record->exchange.body_bytes, reply->body_bytes);
            assert_contains(record->cause, reply->cause);
            client_close(&client);
        }
    }
}

static void test_a_cut_or_damaged_reply_ends_once(void **state)
{
    (void)state;
    char text[] = "HTTP/1.1 100 Go\r\n\r\n" OK CHUNKED CHUNKS;
    for (size_t at = 0; at < strlen(text); at++) {
        struct client client;
        struct record *record = client_ask(&client, (struct message_parts){0});
        client_feed(&client, (struct span){(uint8_t *)text, at}, at);
        session_end(client.session, NULL);
        assert_ended(record, at ? EXCHANGE_RESET : EXCHANGE_UNANSWERED);
        client_close(&client);
    }
    for (uint64_t seed = 1; seed < 3000; seed++) {
        uint8_t damaged[sizeof text - 1];
        memcpy(damaged, text, sizeof damaged);
        damaged[random_at(seed, 0) % sizeof damaged] = (uint8_t)random_at(seed, 1);
        struct client clients[2];
        for (uint64_t i = 0; i < 2; i++) {
            client_ask(&clients[i], (struct message_parts){0});
            client_feed(&clients[i], (struct span){damaged, sizeof damaged}, i * seed);
            session_end(clients[i].session, NULL);
            assert_ended(clients[i].records, clients[0].records->end);
            client_close(&clients[i]);
        }
    }
}

static void test_a_reset_does_not_complete_a_body_that_runs_until_close(void **state)
{
    (void)state;
    struct client client;
    struct record *record = client_ask(&client, (struct message_parts){0});
    client_feed(&client, span_of(OK "\r\nhello"), 0);
    session_end(client.session, "connection reset");
    assert_ended(record, EXCHANGE_RESET);
    client_close(&client);
}

static void test_endless_framing_is_bounded_but_many_chunks_are_not(void **state)
{
    (void)state;
    static const char *const floods[][2] = {
        {OK, "Name: value\r\n"},       {"", "HTTP/1.1 100 Go\r\n\r\n"},
        {OK CHUNKED "1;", "aaaaaaaa"}, {OK CHUNKED "1\r\nx\r\n0\r\n", "Name: value\r\n"},
        {"", "\r\n\r\n\r\n\r\n"},      {OK CHUNKED, "1;a=b\r\nx\r\n"},
    };
    for (size_t i = 0; i < COUNT(floods); i++) {
        struct client client;
        struct record *record = client_ask(&client, (struct message_parts){0});
        session_receive(client.session, span_of(floods[i][0]));
        for (int turn = 0; turn < SESSION_HEADER_BYTES_MAX / 7; turn++)
            session_receive(client.session, span_of(floods[i][1]));
        session_receive(client.session, span_of("0\r\n\r\n"));
        assert_ended(record, i + 1 < COUNT(floods) ? EXCHANGE_MALFORMED : EXCHANGE_COMPLETE);
        client_close(&client);
    }
}

static void test_the_search_agrees_with_strstr(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed < 2000; seed++) {
        char body[25] = "";
        char expected[7] = "";
        for (size_t i = 0; i < sizeof body - 1; i++)
            body[i] = random_at(seed, i) % 3 ? 'a' : 'b';
        for (size_t i = 0; i < seed % sizeof expected; i++)
            expected[i] = random_at(seed, 100 + i) % 3 ? 'a' : 'b';
        struct client client;
        struct record *record =
            client_ask(&client, (struct message_parts){.expected_body = expected});
        client_feed(&client, span_of(OK "Content-Length: 24\r\n\r\n"), 0);
        assert_int_equal(session_skippable(client.session), expected[0] ? 0 : 24);
        client_feed(&client, span_of(body), seed);
        assert_ended(record, EXCHANGE_COMPLETE);
        assert_int_equal(record->exchange.body_matches, strstr(body, expected) != NULL);
        client_close(&client);
    }
}

static void test_a_small_request_is_one_piece_with_one_host(void **state)
{
    (void)state;
    const struct header headers[] = {{"host", "[::1]:80"}, {"Connection", "TE, Close"}};
    const char *expected = "POST / HTTP/1.1\r\nHost: [::1]:80\r\nConnection: TE, Close\r\n"
                           "Content-Length: 2\r\n\r\nhi";
    struct client client;
    client_open(
        &client, protocol_find("h1"), 1,
        (struct message_parts){
            .method = "POST", .headers = headers, .header_count = 2, .body = span_of("hi")});
    assert_false(message_is_idempotent(client.message));
    struct record *record = client_submit(&client);
    struct span output = session_output(client.session);
    assert_int_equal(output.length, strlen(expected));
    assert_memory_equal(output.bytes, expected, output.length);
    client_feed(&client, span_of(OK HELLO), 0);
    assert_ended(record, EXCHANGE_COMPLETE);
    assert_int_equal(client.session->state, SESSION_OVER);
    client_close(&client);
}

static void test_a_reply_during_an_upload_ends_the_connection(void **state)
{
    (void)state;
    static const uint8_t body[1000000];
    const char *head = "PUT / HTTP/1.1\r\nHost: example.test\r\nContent-Length: 1000000\r\n\r\n";
    struct client client;
    client_open(&client, protocol_find("h1"), 1,
                (struct message_parts){.method = "PUT", .body = {body, sizeof body}});
    client_submit(&client);
    assert_int_equal(client_flush(&client), strlen(head) + sizeof body);
    client_feed(&client, span_of(OK HELLO), 0);
    struct record *early = client_submit(&client);
    session_output(client.session);
    client_feed(&client, span_of("HTTP/1.1 413 Large\r\n" HELLO), 0);
    assert_ended(early, EXCHANGE_COMPLETE);
    assert_int_equal(client.session->state, SESSION_OVER);
    assert_int_equal(client_flush(&client), 0);
    client_close(&client);
}

static void test_unasked_bytes_are_no_reply(void **state)
{
    (void)state;
    struct client client;
    client_open(&client, protocol_find("h1"), 1, (struct message_parts){0});
    struct record *unsent = client_submit(&client);
    client_feed(&client, span_of("HTTP/1.1 408 Idle\r\n" HELLO), 0);
    assert_ended(unsent, EXCHANGE_TURNED_AWAY);
    assert_int_equal(client.session->state, SESSION_OVER);

    session_close(client.session);
    assert_true(session_open(client.session, client.context, &client));
    client_feed(&client, (struct span){(const uint8_t *)"\0\0\0\4\0\0\0\0\0", 9}, 0);
    assert_int_equal(client.session->state, SESSION_BROKEN);
    assert_contains(client.session->context->failure, "--protocol h2c");
    client_close(&client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_replies_end_alike_at_any_split),
        cmocka_unit_test(test_a_cut_or_damaged_reply_ends_once),
        cmocka_unit_test(test_a_reset_does_not_complete_a_body_that_runs_until_close),
        cmocka_unit_test(test_endless_framing_is_bounded_but_many_chunks_are_not),
        cmocka_unit_test(test_the_search_agrees_with_strstr),
        cmocka_unit_test(test_a_small_request_is_one_piece_with_one_host),
        cmocka_unit_test(test_a_reply_during_an_upload_ends_the_connection),
        cmocka_unit_test(test_unasked_bytes_are_no_reply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

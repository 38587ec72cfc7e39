/* What a sink is shown of HTTP/1.1 replies. test_h2.c has the same for HTTP/2. */
#include "tests/unit/protocols/client.h"

#define OK "HTTP/1.1 200 OK\r\n"
#define TEN "0123456789"
#define LONG TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN
/* "ahi" in raw deflate, and a block of a type that does not exist. */
#define DEFLATED "\x4b\xcc\xc8\x04\x40"
#define DAMAGED "\x07\x07"

static void test_a_sink_is_shown_the_same_at_any_split(void **state)
{
    (void)state;
    static const struct {
        const char *reply, *shown;
        enum exchange_end end;
    } cases[] = {
        {OK "Content-Length: 4\r\n\r\na: b", "<Content-Length=4>a: b", EXCHANGE_COMPLETE},
        {"\r\nHTTP/1.1 103 Early: hints\r\nLink: x\r\n\r\n" OK "Empty:\r\n\r\n to the close",
         "<Empty=> to the close", EXCHANGE_COMPLETE},
        {OK "Name-" TEN TEN ": \t" LONG "\t: x \r\nFolded: a\r\n b\r\n\r\n",
         "<Name-" TEN TEN "=" LONG "\t: x><Folded=a   b>", EXCHANGE_COMPLETE},
        {OK "Transfer-Encoding: chunked\r\n\r\n2;x\r\nhe\r\n3\r\nllo\r\n0\r\nA: b\r\nC:d\n\r\n",
         "<Transfer-Encoding=chunked>hello[A=b][C=d]", EXCHANGE_COMPLETE},
        {OK "Content-Encoding: deflate\r\n\r\n" DEFLATED, "<Content-Encoding=deflate>ahi",
         EXCHANGE_COMPLETE},
        {OK "Content-Encoding: utf-8\r\n\r\nhi", "<Content-Encoding=utf-8>hi", EXCHANGE_COMPLETE},
        {OK "Content-Encoding: deflate\r\n\r\n" DAMAGED, "<Content-Encoding=deflate>",
         EXCHANGE_UNREADABLE},
        {OK "Content-Length: 9\r\n\r\ncut", "<Content-Length=9>cut", EXCHANGE_RESET},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        for (uint64_t seed = 0; seed < 50; seed++) {
            struct client client;
            client_open(&client, protocol_find("h1"), 1,
                        (struct message_parts){.sink = &client_sink});
            struct record *record = client_submit(&client);
            client_flush(&client);
            client_feed(&client, span_of(cases[i].reply), seed);
            session_end(client.session, NULL);
            assert_string_equal(record->shown, cases[i].shown);
            assert_ended(record, cases[i].end);
            client_close(&client);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_sink_is_shown_the_same_at_any_split),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Fetches from a thread that plays a server on a loopback port. */
#include <netinet/in.h>
#include <pthread.h>
#include <unistd.h>

#include "driver/load/fetch.h"
#include "scenarios/base/units.h"
#include "tests/unit/unit.h"

#define OK "HTTP/1.1 200 OK\r\n"
#define LONG_NS (600 * NS_PER_S)

struct script {
    const char *url;
    const char *reply; /* NULL: it accepts nothing */
    size_t padding_bytes;
    uint64_t timeout_ns;

    int listener;
    char request[4096];
    struct text body;
    struct error error;
};

static void *script_serve(void *argument)
{
    static const char padding[1 << 16];
    struct script *script = argument;
    int connection = accept(script->listener, NULL, NULL);
    recv(connection, script->request, sizeof script->request - 1, 0);
    send(connection, script->reply, strlen(script->reply), MSG_NOSIGNAL);
    for (size_t left = script->padding_bytes, length; left > 0; left -= length) {
        length = left < sizeof padding ? left : sizeof padding;
        send(connection, padding, length, MSG_NOSIGNAL);
    }
    close(connection);
    return NULL;
}

static bool script_fetch(struct script *script, bool listens)
{
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    script->listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(script->listener, (struct sockaddr *)&address, length), 0);
    assert_int_equal(getsockname(script->listener, (struct sockaddr *)&address, &length), 0);
    if (listens)
        assert_int_equal(listen(script->listener, 1), 0);
    struct fetcher *fetcher =
        fetcher_create(script->url ? script->url : "http://127.0.0.1:${PORT}/",
                       ntohs(address.sin_port), NULL, &script->error);
    assert_non_null(fetcher);
    pthread_t server;
    bool serves = script->reply != NULL;
    if (serves)
        assert_int_equal(pthread_create(&server, NULL, script_serve, script), 0);
    bool is_fetched = fetcher_get(fetcher, script->timeout_ns ? script->timeout_ns : LONG_NS,
                                  &script->body, &script->error);
    if (serves)
        pthread_join(server, NULL);
    fetcher_destroy(fetcher);
    close(script->listener);
    return is_fetched;
}

static void test_a_body_comes_whole_and_without_framing(void **state)
{
    (void)state;
    struct script chunked = {
        "http://a:b@127.0.0.1:${PORT}/m?x",
        .reply = OK "Transfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n0\r\nA: b\r\n\r\n"};
    assert_true(script_fetch(&chunked, true));
    assert_string_equal(text_string(&chunked.body), "hello");
    assert_contains(chunked.request, "GET /m?x HTTP/1.1\r\n");
    assert_contains(chunked.request, "\r\nAuthorization: Basic YTpi\r\n");
    text_free(&chunked.body);

    struct script largest = {.reply = OK "\r\n", .padding_bytes = 64 << 20};
    assert_true(script_fetch(&largest, true));
    assert_int_equal(largest.body.length, 64 << 20);
    text_free(&largest.body);
}

static void assert_fails(struct script script, bool listens, const char *cause)
{
    assert_false(script_fetch(&script, listens));
    assert_contains(script.error.message, cause);
    text_free(&script.body);
}

static void test_each_failure_names_its_cause(void **state)
{
    (void)state;
    assert_fails((struct script){0}, false, "cannot connect: Connection refused");
    assert_fails((struct script){.timeout_ns = 200 * NS_PER_MS}, true, "did not answer in time");
    assert_fails((struct script){.reply = "HTTP/1.1 404 No\r\n\r\n"}, true, "with status 404");
    assert_fails((struct script){.reply = OK "Content-Length: 9\r\n\r\ncut"}, true, "the middle");
    assert_fails((struct script){.reply = OK "\r\n", .padding_bytes = (64 << 20) + 1}, true,
                 "larger than 64 MiB");
    assert_fails((struct script){"https://127.0.0.1:${PORT}/", .reply = OK}, true, "not speak TLS");
    assert_fails((struct script){"https://127.0.0.1:${PORT}/", .reply = ""}, true,
                 "closed the connection during the TLS handshake");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_body_comes_whole_and_without_framing),
        cmocka_unit_test(test_each_failure_names_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What an nghttp2 server sees of our requests. */
#include <nghttp2/nghttp2.h>
#include <stdio.h>

#include "protocols/h2.h"
#include "tests/unit/protocols/client.h"

struct seen {
    char fields[512];
    size_t body_bytes;
};

static int on_header(nghttp2_session *server, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_length, const uint8_t *value, size_t value_length, uint8_t flags,
                     void *user)
{
    (void)server, (void)frame, (void)flags;
    struct seen *seen = user;
    size_t used = strlen(seen->fields);
    snprintf(seen->fields + used, sizeof seen->fields - used, "%.*s=%.*s ", (int)name_length, name,
             (int)value_length, value);
    return 0;
}

static int on_data(nghttp2_session *server, uint8_t flags, int32_t id, const uint8_t *bytes,
                   size_t length, void *user)
{
    (void)server, (void)flags, (void)id, (void)bytes;
    ((struct seen *)user)->body_bytes += length;
    return 0;
}

static void test_the_server_gets_valid_fields_and_the_whole_body(void **state)
{
    (void)state;
    static const uint8_t body[3000000];
    const struct header headers[] = {{"Host", "other"},
                                     {"Connection", "X-Hop"},
                                     {"x-hop", "1"},
                                     {"TE", "gzip"},
                                     {"X-Kept", "Yes"}};
    struct client client;
    client_open(&client, protocol_find("h2"), 1,
                (struct message_parts){.is_tls = true,
                                       .method = "POST",
                                       .headers = headers,
                                       .header_count = COUNT(headers),
                                       .body = {body, sizeof body}});
    struct seen seen = {0};
    nghttp2_session_callbacks *callbacks = NULL;
    nghttp2_session *server = NULL;
    nghttp2_session_callbacks_new(&callbacks);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_server_new(&server, callbacks, &seen);
    nghttp2_submit_settings(server, 0, NULL, 0);

    while (session_has_output(client.session)) {
        struct span bytes = session_output(client.session);
        assert_int_equal(nghttp2_session_mem_recv(server, bytes.bytes, bytes.length), bytes.length);
        while ((bytes.length = (size_t)nghttp2_session_mem_send(server, &bytes.bytes)) > 0)
            session_receive(client.session, bytes);
        if (client.record_count == 0)
            client_submit(&client);
    }
    assert_string_equal(seen.fields, ":method=POST :authority=other :scheme=https :path=/ "
                                     "x-kept=Yes content-length=3000000 ");
    assert_int_equal(seen.body_bytes, sizeof body);
    assert_int_equal(nghttp2_session_get_stream_remote_close(server, 1), 1);
    assert_int_equal(nghttp2_session_get_remote_window_size(server), H2_WINDOW_BYTES);
    assert_int_equal(nghttp2_session_get_stream_remote_window_size(server, 1), H2_WINDOW_BYTES);
    nghttp2_session_del(server);
    nghttp2_session_callbacks_del(callbacks);
    client_close(&client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_server_gets_valid_fields_and_the_whole_body),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

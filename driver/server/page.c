#include "driver/server/page.h"

#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <openssl/evp.h>

#include "driver/os/deadline.h"
#include "driver/os/port.h"
#include "protocols/message.h"
#include "protocols/session.h"
#include "protocols/table.h"
#include "protocols/tls.h"

enum {
    BODY_BYTES_MAX = 64 * 1024 * 1024,
    BLOCK_BYTES = 16 * 1024,
    STATUS_OK = 200
};

struct page {
    struct arena arena;
    struct addrinfo *addresses;
    struct message *request;
    struct session_context *sessions;
    struct tls_context *tls_context;
    struct tls_peer *peer;
};

struct fetch {
    int connection;
    uint64_t deadline_ns;
    struct tls *tls; /* NULL in the clear */
    struct session *session;
    struct exchange exchange;
    bool has_ended, is_complete;
    struct text *body;
    struct error *error;
};

static void exchange_ended(void *owner, struct exchange *exchange, enum exchange_end end,
                           const char *cause)
{
    (void)exchange;
    struct fetch *fetch = owner;
    fetch->has_ended = true;
    fetch->is_complete = end == EXCHANGE_COMPLETE;
    if (cause)
        error_set(fetch->error, "%s", cause);
}

static const char *credentials_encode(const char *userinfo, struct arena *arena)
{
    size_t length = strlen(userinfo);
    unsigned char *encoded = arena_allocate(arena, length / 3 + 2, 4);
    EVP_EncodeBlock(encoded, (const unsigned char *)userinfo, (int)length);
    return arena_format(arena, "Basic %s", (const char *)encoded);
}

static bool request_prepare(struct page *page, const struct url *url, struct error *error)
{
    struct header headers[] = {{"Accept", "text/plain"}, {"Authorization", NULL}};
    if (url->userinfo)
        headers[1].value = credentials_encode(url->userinfo, &page->arena);
    struct message_parts parts = {
        .is_tls = url->is_tls,
        .method = "GET",
        .authority = url_authority(url, url->port, &page->arena),
        .path = url->path,
        .headers = headers,
        .header_count = url->userinfo ? 2 : 1,
    };
    page->request = message_create(protocol_find("h1"), &parts);
    page->sessions = session_context_create(protocol_find("h1"), 1, exchange_ended);
    return (page->request && page->sessions) || error_set(error, "out of memory");
}

static bool tls_prepare(struct page *page, const char *host, const struct tls_settings *settings,
                        struct error *error)
{
    struct tls_options options = {.protocol = protocol_find("h1")};
    if (settings) {
        options.insecure = settings->insecure;
        options.cacert = settings->cacert;
        options.cert = settings->cert;
        options.key = settings->key;
        options.groups = settings->groups;
    }
    char cause[TLS_CAUSE_SIZE];
    page->tls_context = tls_context_create(&options, cause);
    if (!page->tls_context)
        return error_set(error, "%s", cause);
    page->peer = tls_peer_create(page->tls_context, host);
    return page->peer || error_set(error, "out of memory");
}

static bool page_prepare(struct page *page, const char *string, uint16_t port,
                         const struct tls_settings *tls, struct error *error)
{
    struct url url;
    if (!url_parse(&url, string, &page->arena, error))
        return error_set(error, "it is not an http or https URL");
    if (url.port == 0)
        url.port = port;
    int failure = getaddrinfo(url.host, arena_format(&page->arena, "%u", url.port),
                              &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &page->addresses);
    if (failure)
        return error_set(error, "cannot find its host: %s", gai_strerror(failure));
    return request_prepare(page, &url, error) &&
           (!url.is_tls || tls_prepare(page, url.host, tls, error));
}

struct page *page_open(const char *url, uint16_t port, const struct tls_settings *tls,
                       struct error *error)
{
    struct page *page = memory_allocate(1, sizeof *page);
    if (page_prepare(page, url, port, tls, error))
        return page;
    page_close(page);
    return NULL;
}

void page_close(struct page *page)
{
    if (!page)
        return;
    if (page->peer)
        tls_peer_destroy(page->peer);
    if (page->tls_context)
        tls_context_destroy(page->tls_context);
    if (page->sessions)
        session_context_destroy(page->sessions);
    if (page->request)
        message_destroy(page->request);
    if (page->addresses)
        freeaddrinfo(page->addresses);
    arena_free(&page->arena);
    free(page);
}

const struct addrinfo *page_addresses(const struct page *page)
{
    return page->addresses;
}

static bool fetch_wait(struct fetch *fetch, short events)
{
    return (!deadline_passed(fetch->deadline_ns) &&
            deadline_wait(fetch->connection, events, fetch->deadline_ns)) ||
           error_set(fetch->error, "it did not answer in time");
}

static bool fetch_send(struct fetch *fetch, struct span output)
{
    for (size_t sent = 0; sent < output.length;) {
        if (!fetch_wait(fetch, POLLOUT))
            return false;
        ssize_t count =
            send(fetch->connection, output.bytes + sent, output.length - sent, MSG_NOSIGNAL);
        if (count < 0)
            return error_set(fetch->error, "cannot send: %s", strerror(errno));
        sent += (size_t)count;
    }
    return true;
}

/* `input` is empty at the end of the connection. */
static bool fetch_receive(struct fetch *fetch, uint8_t block[BLOCK_BYTES], struct span *input)
{
    if (!fetch_wait(fetch, POLLIN))
        return false;
    ssize_t count = recv(fetch->connection, block, BLOCK_BYTES, 0);
    *input = (struct span){block, count > 0 ? (size_t)count : 0};
    return count >= 0 || error_set(fetch->error, "cannot receive: %s", strerror(errno));
}

/* A session counts a body but keeps none. So it is fed pieces that are either all body or a
 * single byte, and its count tells which to keep. */
static void fetch_take_plain(struct fetch *fetch, struct span input)
{
    for (size_t at = 0; at < input.length && !fetch->has_ended;) {
        uint64_t known = session_skippable(fetch->session), counted = fetch->exchange.body_bytes;
        size_t length = known < input.length - at ? (size_t)known : input.length - at;
        length += length == 0;
        session_receive(fetch->session, (struct span){input.bytes + at, length});
        if (fetch->exchange.body_bytes > counted)
            text_append(fetch->body, input.bytes + at, length);
        at += length;
    }
}

static bool fetch_take(struct fetch *fetch, struct span input)
{
    if (!fetch->tls) {
        fetch_take_plain(fetch, input);
        return true;
    }
    uint8_t plain[BLOCK_BYTES];
    size_t length;
    enum tls_status status;
    while ((status = tls_read(fetch->tls, &input, plain, sizeof plain, &length)) == TLS_DONE)
        fetch_take_plain(fetch, (struct span){plain, length});
    if (status == TLS_CLOSED && !fetch->has_ended)
        session_end(fetch->session, NULL);
    if (fetch->has_ended)
        return true;
    /* Reading may leave something to send, such as a certificate that was asked for late. */
    return status == TLS_FAILED ? error_set(fetch->error, "%s", tls_failure(fetch->tls))
                                : fetch_send(fetch, tls_output(fetch->tls));
}

/* Leaves in `input` what came after the handshake. */
static bool fetch_shake_hands(struct fetch *fetch, uint8_t block[BLOCK_BYTES], struct span *input)
{
    for (;;) {
        enum tls_status status = tls_handshake(fetch->tls, input);
        if (status == TLS_FAILED)
            return error_set(fetch->error, "%s", tls_failure(fetch->tls));
        if (!fetch_send(fetch, tls_output(fetch->tls)))
            return false;
        if (status == TLS_DONE)
            return true;
        if (!fetch_receive(fetch, block, input))
            return false;
        if (input->length == 0)
            return error_set(fetch->error, "it closed the connection during the TLS handshake");
    }
}

static bool fetch_ask(struct fetch *fetch)
{
    if (!session_submit(fetch->session, &fetch->exchange))
        return error_set(fetch->error, "out of memory");
    struct span request = session_output(fetch->session);
    if (!fetch->tls)
        return fetch_send(fetch, request);
    if (!tls_write(fetch->tls, request))
        return error_set(fetch->error, "%s", tls_failure(fetch->tls));
    return fetch_send(fetch, tls_output(fetch->tls));
}

static bool fetch_run(struct fetch *fetch)
{
    uint8_t block[BLOCK_BYTES];
    struct span input = {block, 0};
    if ((fetch->tls && !fetch_shake_hands(fetch, block, &input)) || !fetch_ask(fetch) ||
        !fetch_take(fetch, input))
        return false;
    while (!fetch->has_ended) {
        if (fetch->body->length > BODY_BYTES_MAX)
            return error_set(fetch->error, "its reply is larger than 64 MiB");
        if (!fetch_receive(fetch, block, &input) || !fetch_take(fetch, input))
            return false;
        if (input.length == 0 && !fetch->has_ended)
            session_end(fetch->session, NULL);
    }
    return fetch->is_complete &&
           (fetch->exchange.status == STATUS_OK ||
            error_set(fetch->error, "it answered with status %u", fetch->exchange.status));
}

bool page_fetch(struct page *page, uint64_t timeout_ns, struct text *body, struct error *error)
{
    struct fetch fetch = {.connection = -1,
                          .deadline_ns = deadline_after(timeout_ns),
                          .exchange.message = page->request,
                          .body = body,
                          .error = error};
    for (const struct addrinfo *at = page->addresses; at && fetch.connection < 0; at = at->ai_next)
        fetch.connection = port_connect(at->ai_addr, at->ai_addrlen, fetch.deadline_ns);
    if (fetch.connection < 0)
        return error_set(error, "cannot connect: %s", strerror(errno));

    fetch.session = memory_allocate(1, page->sessions->protocol->session_bytes);
    fetch.tls = page->peer ? tls_create(page->peer) : NULL;
    bool is_open =
        (fetch.tls || !page->peer) && session_open(fetch.session, page->sessions, &fetch);
    bool is_fetched = is_open ? fetch_run(&fetch) : error_set(error, "out of memory");
    if (is_open)
        session_close(fetch.session);
    if (fetch.tls)
        tls_destroy(fetch.tls);
    free(fetch.session);
    close(fetch.connection);
    return is_fetched;
}

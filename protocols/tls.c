/* TLS peers and connections. SSL_get_error() needs the thread's error queue to be empty; it is
 * cleared after whatever can fill it, which costs nothing on the path of a request. */
#include "protocols/tls.h"

#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocols/tls_private.h"

/* Certificates and SNI know no brackets or zone around an IPv6 address, and no final dot. */
static void peer_set_name(struct tls_peer *peer, const char *name)
{
    if (name[0] == '[')
        name++;
    size_t length = strcspn(name, "]%");
    if (length > 1 && name[length - 1] == '.')
        length--;
    memcpy(peer->name, name, length);
    peer->name[length] = '\0';
    struct in6_addr address;
    peer->is_address = inet_pton(AF_INET, peer->name, &address) == 1 ||
                       inet_pton(AF_INET6, peer->name, &address) == 1;
}

struct tls_peer *tls_peer_create(struct tls_context *context, const char *name)
{
    struct tls_peer *peer = calloc(1, sizeof *peer + strlen(name) + 1);
    if (!peer)
        return NULL;
    peer->context = context;
    peer_set_name(peer, name);
    return peer;
}

void tls_peer_destroy(struct tls_peer *peer)
{
    if (!peer)
        return;
    tls_tickets_clear(&peer->tickets);
    free(peer->output);
    free(peer);
}

static bool tls_name_server(struct tls *tls)
{
    struct tls_peer *peer = tls->peer;
    X509_VERIFY_PARAM *checks = SSL_get0_param(tls->library);
    if (peer->is_address)
        return X509_VERIFY_PARAM_set1_ip_asc(checks, peer->name);
    X509_VERIFY_PARAM_set_hostflags(checks, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return X509_VERIFY_PARAM_set1_host(checks, peer->name, 0) &&
           SSL_set_tlsext_host_name(tls->library, peer->name);
}

static bool tls_configure(struct tls *tls)
{
    BIO *transport = BIO_new(tls->peer->context->transport);
    if (!transport)
        return false;
    BIO_set_data(transport, tls);
    BIO_set_init(transport, 1);
    SSL_set_bio(tls->library, transport, transport);
    SSL_set_connect_state(tls->library);

    SSL_SESSION *ticket = tls_tickets_take(&tls->peer->tickets);
    bool is_set = !ticket || SSL_set_session(tls->library, ticket);
    SSL_SESSION_free(ticket);
    return is_set && SSL_set_app_data(tls->library, tls) && tls_name_server(tls);
}

struct tls *tls_create(struct tls_peer *peer)
{
    struct tls *tls = malloc(sizeof *tls);
    if (!tls)
        return NULL;
    *tls = (struct tls){.peer = peer, .library = SSL_new(peer->context->library)};
    if (tls->library && tls_configure(tls))
        return tls;
    tls_destroy(tls);
    ERR_clear_error();
    return NULL;
}

void tls_destroy(struct tls *tls)
{
    if (!tls)
        return;
    if (tls->peer->output_owner == tls)
        tls->peer->output_owner = NULL;
    SSL_free(tls->library);
    free(tls);
}

/* `cause` is NULL when OpenSSL knows it. */
static enum tls_status tls_fail(struct tls *tls, const char *cause)
{
    tls->has_failed = true;
    if (cause)
        snprintf(tls->peer->failure, TLS_CAUSE_SIZE, "%s", cause);
    else
        tls_explain_failure(tls);
    return TLS_FAILED;
}

static enum tls_status tls_judge_stop(struct tls *tls, int result)
{
    switch (SSL_get_error(tls->library, result)) {
    case SSL_ERROR_WANT_READ:
        return TLS_WANTS_MORE;
    case SSL_ERROR_ZERO_RETURN:
        return TLS_CLOSED;
    default:
        return tls_fail(tls, NULL);
    }
}

/* OpenSSL refuses any protocol but the one that we offered. */
static bool tls_has_alpn(const struct tls *tls)
{
    const uint8_t *name = NULL;
    unsigned length = 0;
    SSL_get0_alpn_selected(tls->library, &name, &length);
    return length > 0;
}

enum tls_status tls_handshake(struct tls *tls, struct span *input)
{
    if (!tls->has_heard && input && input->length > 0) {
        tls->has_heard = true;
        if (input->bytes[0] != SSL3_RT_HANDSHAKE && input->bytes[0] != SSL3_RT_ALERT)
            return tls_fail(tls, "the server does not speak TLS: use http://");
    }
    tls->input = input;
    int result = SSL_do_handshake(tls->library);
    tls->input = NULL;
    if (result != 1)
        return tls_judge_stop(tls, result);
    ERR_clear_error();
    if (tls->peer->context->wants_h2 && !tls_has_alpn(tls))
        return tls_fail(tls, CAUSE_NO_H2);
    return TLS_DONE;
}

enum tls_status tls_read(struct tls *tls, struct span *input, uint8_t *plain, size_t capacity,
                         size_t *length)
{
    *length = 0;
    if (input->length == 0 && !SSL_has_pending(tls->library))
        return TLS_WANTS_MORE;
    tls->input = input;
    int result = SSL_read_ex(tls->library, plain, capacity, length);
    tls->input = NULL;
    return result == 1 ? TLS_DONE : tls_judge_stop(tls, result);
}

bool tls_write(struct tls *tls, struct span plain)
{
    size_t written = 0;
    if (plain.length == 0 || SSL_write_ex(tls->library, plain.bytes, plain.length, &written))
        return true;
    tls_fail(tls, NULL);
    return false;
}

void tls_shutdown(struct tls *tls)
{
    if (!tls->has_failed && SSL_shutdown(tls->library) < 0)
        ERR_clear_error();
}

struct span tls_output(struct tls *tls)
{
    struct tls_peer *peer = tls->peer;
    if (peer->output_owner != tls)
        return (struct span){0};
    peer->output_owner = NULL;
    return (struct span){peer->output, peer->output_length};
}

bool tls_is_mid_record(const struct tls *tls)
{
    /* After exactly a record's header nothing is pending, but OpenSSL is in "read body". */
    return SSL_has_pending(tls->library) || strcmp(SSL_rstate_string(tls->library), "RB") == 0;
}

bool tls_was_asked_for_certificate(const struct tls *tls)
{
    return tls->was_asked_for_certificate;
}

const char *tls_failure(const struct tls *tls)
{
    return tls->peer->failure;
}

static const char *tls_group(const struct tls *tls)
{
    int group = (int)SSL_get_negotiated_group(tls->library);
    if (group == NID_undef)
        return "";
    /* Groups that only a provider knows, such as the post-quantum ones, have no NID. */
    const char *name =
        group & TLSEXT_nid_unknown ? SSL_group_to_name(tls->library, group) : OBJ_nid2sn(group);
    return name ? name : "";
}

struct tls_agreement tls_agreement(const struct tls *tls)
{
    const SSL_CIPHER *cipher = SSL_get_current_cipher(tls->library);
    if (!cipher)
        return (struct tls_agreement){.alpn = "", .version = "", .cipher = "", .group = ""};
    const char *offered = tls->peer->context->wants_h2 ? "h2" : "http/1.1";
    return (struct tls_agreement){
        .alpn = tls_has_alpn(tls) ? offered : "",
        .version = SSL_get_version(tls->library),
        .cipher = SSL_CIPHER_get_name(cipher),
        .group = tls_group(tls),
        .resumed = SSL_session_reused(tls->library),
    };
}

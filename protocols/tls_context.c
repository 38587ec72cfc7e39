/* Turns the TLS options into an OpenSSL context. */
#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocols/tls.h"
#include "protocols/tls_private.h"

/* OpenSSL decodes a certificate's extensions when it first uses them. Done here, the workers only
 * read them, and ThreadSanitizer need not see the flag by which OpenSSL would hand them over. */
static void authorities_decode(SSL_CTX *library)
{
    STACK_OF(X509) *authorities = X509_STORE_get1_all_certs(SSL_CTX_get_cert_store(library));
    for (int i = 0; i < sk_X509_num(authorities); i++)
        X509_check_purpose(sk_X509_value(authorities, i), -1, 0);
    sk_X509_pop_free(authorities, X509_free);
}

static bool context_load_authorities(SSL_CTX *library, const struct tls_options *options,
                                     char *cause)
{
    if (options->cacert && !SSL_CTX_load_verify_file(library, options->cacert))
        return tls_cause_set(cause, "%s: cannot load PEM certificates for --cacert (%s)",
                             options->cacert, tls_take_reason());
    SSL_CTX_set_verify(library, options->insecure ? SSL_VERIFY_NONE : SSL_VERIFY_PEER, NULL);
    if (options->insecure)
        return true;
    if (!options->cacert && !SSL_CTX_set_default_verify_paths(library))
        return tls_cause_set(cause,
                             "cannot load the system's certificates (%s): use --cacert or -k",
                             tls_take_reason());
    if (options->cacert)
        authorities_decode(library);
    /* Whatever --cacert holds is trusted, be it a root, an intermediate or the server's own. */
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(library), X509_V_FLAG_PARTIAL_CHAIN);
    return true;
}

/* Without this, OpenSSL would prompt on the terminal. */
static int on_password_needed(char *buffer, int capacity, int is_writing, void *was_needed)
{
    (void)buffer;
    (void)capacity;
    (void)is_writing;
    if (was_needed)
        *(bool *)was_needed = true;
    return -1;
}

static bool context_load_identity(SSL_CTX *library, const struct tls_options *options, char *cause)
{
    if (!options->cert)
        return !options->key || tls_cause_set(cause, "%s: --key needs --cert", options->key);
    SSL_CTX_set_default_passwd_cb(library, on_password_needed);
    if (!SSL_CTX_use_certificate_chain_file(library, options->cert))
        return tls_cause_set(cause, "%s: cannot load a PEM certificate for --cert (%s)",
                             options->cert, tls_take_reason());

    const char *key = options->key ? options->key : options->cert;
    bool needs_password = false;
    SSL_CTX_set_default_passwd_cb_userdata(library, &needs_password);
    bool is_loaded = SSL_CTX_use_PrivateKey_file(library, key, SSL_FILETYPE_PEM);
    SSL_CTX_set_default_passwd_cb_userdata(library, NULL);
    if (needs_password)
        return tls_cause_set(cause, "%s: the key is encrypted; decrypt it with `openssl pkey`",
                             key);
    if (!is_loaded)
        return tls_cause_set(cause, "%s: cannot load the certificate's PEM key (%s): see --key",
                             key, tls_take_reason());
    if (!SSL_CTX_check_private_key(library))
        return tls_cause_set(cause, "%s: the key does not belong to %s", key, options->cert);
    return true;
}

static int on_certificate_request(SSL *connection, void *unused)
{
    (void)unused;
    ((struct tls *)SSL_get_app_data(connection))->was_asked_for_certificate = true;
    return 1;
}

/* OpenSSL would offer to resume the session when the server renegotiates, and a server that
 * accepts never gets the certificate that it wanted. */
static void on_progress(const SSL *connection, int where, int result)
{
    (void)result;
    const struct tls *tls = SSL_get_app_data(connection);
    if (where == SSL_CB_HANDSHAKE_START && tls->is_established)
        SSL_CTX_remove_session(SSL_get_SSL_CTX(connection), SSL_get_session(connection));
}

static int on_new_session(SSL *connection, SSL_SESSION *session)
{
    tls_tickets_add(&((struct tls *)SSL_get_app_data(connection))->peer->tickets, session);
    return 0;
}

static bool context_configure(struct tls_context *context, const struct tls_options *options,
                              char *cause)
{
    SSL_CTX *library = context->library;
    char alpn[UINT8_MAX]; /* a length, and a name */
    snprintf(alpn, sizeof alpn, "%c%s", (int)strlen(options->protocol->alpn),
             options->protocol->alpn);
    if (!library || !context->transport ||
        SSL_CTX_set_alpn_protos(library, (const uint8_t *)alpn, (unsigned)strlen(alpn)) != 0)
        return tls_cause_set(cause, "cannot set up TLS (%s)", tls_take_reason());

    SSL_CTX_set_read_ahead(library, 1);
    if (options->save_memory)
        SSL_CTX_set_mode(library, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_info_callback(library, on_progress);
    SSL_CTX_set_cert_cb(library, on_certificate_request, NULL);
    SSL_CTX_set_session_cache_mode(library, SSL_SESS_CACHE_OFF);
    if (options->resume) {
        SSL_CTX_set_session_cache_mode(library, SSL_SESS_CACHE_CLIENT | SSL_SESS_CACHE_NO_INTERNAL);
        SSL_CTX_sess_set_new_cb(library, on_new_session);
    }
    return tls_offer_set(library, options, cause) &&
           context_load_identity(library, options, cause) &&
           context_load_authorities(library, options, cause);
}

struct tls_context *tls_context_create(const struct tls_options *options,
                                       char cause[TLS_CAUSE_SIZE])
{
    struct tls_context *context = malloc(sizeof *context);
    if (!context) {
        tls_cause_set(cause, "abload ran out of memory");
        return NULL;
    }
    ERR_clear_error();
    *context = (struct tls_context){
        .library = SSL_CTX_new(TLS_client_method()),
        .transport = tls_transport_create(),
        .protocol = options->protocol,
        .verifies = !options->insecure,
        .has_certificate = options->cert != NULL,
    };
    if (!context_configure(context, options, cause)) {
        tls_context_destroy(context);
        context = NULL;
    }
    ERR_clear_error();
    return context;
}

void tls_context_destroy(struct tls_context *context)
{
    if (!context)
        return;
    SSL_CTX_free(context->library);
    BIO_meth_free(context->transport);
    free(context);
}

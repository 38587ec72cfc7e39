#include "bench-fixtures/server/tls.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <string.h>

#define DAY_S (24L * 60 * 60)

static int on_alpn(SSL *tls, const unsigned char **chosen, unsigned char *chosen_length,
                   const unsigned char *offered, unsigned int offered_length, void *context)
{
    (void)tls;
    (void)context;
    static const unsigned char SUPPORTED[] = "\x02h2\x08http/1.1";
    int result = SSL_select_next_proto((unsigned char **)chosen, chosen_length, SUPPORTED,
                                       sizeof SUPPORTED - 1, offered, offered_length);
    return result == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK;
}

static bool certificate_make(SSL_CTX *context)
{
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    X509_EXTENSION *names =
        X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, "DNS:localhost,IP:127.0.0.1,IP:::1");
    X509_NAME *subject = X509_NAME_new();
    bool made =
        key && certificate && names && subject &&
        X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, (const unsigned char *)"localhost",
                                   -1, -1, 0) &&
        X509_set_version(certificate, X509_VERSION_3) &&
        ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) &&
        X509_gmtime_adj(X509_getm_notBefore(certificate), -DAY_S) &&
        X509_gmtime_adj(X509_getm_notAfter(certificate), 365 * DAY_S) &&
        X509_set_subject_name(certificate, subject) && X509_set_issuer_name(certificate, subject) &&
        X509_add_ext(certificate, names, -1) && X509_set_pubkey(certificate, key) &&
        X509_sign(certificate, key, EVP_sha256()) &&
        SSL_CTX_use_certificate(context, certificate) && SSL_CTX_use_PrivateKey(context, key);
    X509_NAME_free(subject);
    X509_EXTENSION_free(names);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return made;
}

static bool failure_explain(struct error *error, const char *action, const char *object)
{
    unsigned long code = ERR_peek_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    return error_set(error, "cannot %s %s: %s", action, object, reason ? reason : "unknown cause");
}

static bool identity_set(SSL_CTX *context, const char *cert_path, const char *key_path,
                         struct error *error)
{
    if (!cert_path)
        return certificate_make(context) || failure_explain(error, "make", "a certificate");
    if (SSL_CTX_use_certificate_chain_file(context, cert_path) != 1)
        return failure_explain(error, "use the certificate", cert_path);
    if (SSL_CTX_use_PrivateKey_file(context, key_path, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return failure_explain(error, "use the key", key_path);
    return true;
}

SSL_CTX *fixture_tls_create(const char *cert_path, const char *key_path, struct error *error)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context) {
        failure_explain(error, "set up", "TLS");
        return NULL;
    }
    SSL_CTX_set_alpn_select_cb(context, on_alpn, NULL);
    if (identity_set(context, cert_path, key_path, error))
        return context;
    SSL_CTX_free(context);
    return NULL;
}

SSL *fixture_tls_accept(SSL_CTX *context)
{
    SSL *tls = SSL_new(context);
    if (!tls)
        return NULL;
    SSL_set_bio(tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_accept_state(tls);
    if (SSL_get_rbio(tls) && SSL_get_wbio(tls))
        return tls;
    SSL_free(tls);
    return NULL;
}

bool fixture_tls_feed(SSL *tls, const char *bytes, size_t length)
{
    return BIO_write(SSL_get_rbio(tls), bytes, (int)length) == (int)length;
}

int fixture_tls_read(SSL *tls, char *plain, int capacity)
{
    ERR_clear_error();
    int count = SSL_read(tls, plain, capacity);
    if (count > 0)
        return count;
    return SSL_get_error(tls, count) == SSL_ERROR_WANT_READ ? 0 : -1;
}

bool fixture_tls_chose_h2(const SSL *tls)
{
    const unsigned char *name;
    unsigned int length;
    SSL_get0_alpn_selected(tls, &name, &length);
    return length == 2 && memcmp(name, "h2", 2) == 0;
}

bool fixture_tls_encrypt(SSL *tls, struct text *output, bool is_last)
{
    bool is_sound = !output->length || SSL_write(tls, output->bytes, (int)output->length) > 0;
    if (is_sound && is_last && SSL_is_init_finished(tls))
        SSL_shutdown(tls);
    output->length = 0;
    char records[16 * 1024];
    for (int count; (count = BIO_read(SSL_get_wbio(tls), records, sizeof records)) > 0;)
        text_append(output, records, (size_t)count);
    return is_sound;
}

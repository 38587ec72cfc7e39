/* What a handshake offers. A new context starts from the host's openssl.cnf, so whatever there
 * could change the cost of a connection is set again. The host keeps its say on what is safe: its
 * providers, its security level, and whether servers without secure renegotiation are allowed. */
#include <stdio.h>
#include <string.h>

#include "protocols/tls_private.h"

enum {
    LIST_SIZE = 4096
};

/* These two are written out, since OpenSSL's own defaults change with its version. */
static const char default_groups[] =
    "X25519:P-256:X448:P-521:P-384:ffdhe2048:ffdhe3072:ffdhe4096:ffdhe6144:ffdhe8192";
static const char signatures[] =
    "ECDSA+SHA256:ECDSA+SHA384:ECDSA+SHA512:ed25519:ed448:"
    "rsa_pss_pss_sha256:rsa_pss_pss_sha384:rsa_pss_pss_sha512:"
    "rsa_pss_rsae_sha256:rsa_pss_rsae_sha384:rsa_pss_rsae_sha512:"
#if OPENSSL_VERSION_PREREQ(3, 5)
    "?mldsa65:?mldsa87:?mldsa44:" /* chosen only for a certificate of that kind */
#endif
    "RSA+SHA256:RSA+SHA384:RSA+SHA512:ECDSA+SHA1:RSA+SHA1";

/* OpenSSL takes the ciphers of each version through a call of its own. */
struct cipher_lists {
    char for_1_2[LIST_SIZE], for_1_3[LIST_SIZE];
};

static bool cipher_is_for_1_3(const char *name)
{
    return strncmp(name, "TLS_", 4) == 0 && !strstr(name, "_WITH_");
}

/* OpenSSL skips an unknown name in a list without a word, so each is tried alone. */
static bool cipher_is_known(SSL_CTX *library, const char *name)
{
    if (cipher_is_for_1_3(name))
        return SSL_CTX_set_ciphersuites(library, name);
    bool is_operator = strchr("!-+@", name[0]) != NULL;
    return is_operator || SSL_CTX_set_cipher_list(library, name);
}

static bool ciphers_sort(SSL_CTX *library, const char *ciphers, struct cipher_lists *lists,
                         char *cause)
{
    char names[LIST_SIZE - 1];
    if ((size_t)snprintf(names, sizeof names, "%s", ciphers) >= sizeof names)
        return tls_cause_set(cause, "--ciphers: the list is too long");
    char *rest = NULL;
    for (char *name = strtok_r(names, ":, ", &rest); name; name = strtok_r(NULL, ":, ", &rest)) {
        if (!cipher_is_known(library, name))
            return tls_cause_set(
                cause, "--ciphers: unknown cipher %s; `openssl ciphers` lists them", name);
        char *list = cipher_is_for_1_3(name) ? lists->for_1_3 : lists->for_1_2;
        size_t length = strlen(list);
        snprintf(list + length, LIST_SIZE - length, "%s%s", length ? ":" : "", name);
    }
    return true;
}

/* A version for which no cipher is listed is not offered, or the list would go unheeded. */
static bool versions_offer(SSL_CTX *library, const struct tls_options *options, char *cause)
{
    bool offers_1_2 = options->version != TLS_VERSION_1_3;
    bool offers_1_3 = options->version != TLS_VERSION_1_2;
    if (options->ciphers) {
        struct cipher_lists lists = {0};
        if (!ciphers_sort(library, options->ciphers, &lists, cause))
            return false;
        offers_1_2 = offers_1_2 && lists.for_1_2[0];
        offers_1_3 = offers_1_3 && lists.for_1_3[0];
        if (!offers_1_2 && !offers_1_3)
            return tls_cause_set(cause, "--ciphers names no cipher that --tls-version allows");
        if ((offers_1_2 && !SSL_CTX_set_cipher_list(library, lists.for_1_2)) ||
            !SSL_CTX_set_ciphersuites(library, lists.for_1_3))
            return tls_cause_set(cause, "--ciphers leaves no cipher to use (%s)",
                                 tls_take_reason());
    }
    SSL_CTX_set_min_proto_version(library, offers_1_2 ? TLS1_2_VERSION : TLS1_3_VERSION);
    SSL_CTX_set_max_proto_version(library, offers_1_3 ? TLS1_3_VERSION : TLS1_2_VERSION);
    return true;
}

static bool groups_offer(SSL_CTX *library, const char *groups, char *cause)
{
    char names[LIST_SIZE - 1];
    char list[LIST_SIZE] = "";
    if ((size_t)snprintf(names, sizeof names, "%s", groups) >= sizeof names)
        return tls_cause_set(cause, "--tls-groups: the list is too long");
    char *rest = NULL;
    for (char *name = strtok_r(names, ":, ", &rest); name; name = strtok_r(NULL, ":, ", &rest)) {
        size_t length = strlen(list);
        snprintf(list + length, sizeof list - length, "%s%s", length ? ":" : "", name);
        if (!SSL_CTX_set1_groups_list(library, list))
            return tls_cause_set(cause,
                                 "--tls-groups: %s is repeated, or unknown to this OpenSSL; name "
                                 "groups such as X25519, P-256 or P-384",
                                 name);
    }
    return list[0] || tls_cause_set(cause, "--tls-groups names no group");
}

static void extensions_offer(SSL_CTX *library, const struct tls_options *options)
{
    SSL_CTX_clear_options(library, ~(uint64_t)(SSL_OP_LEGACY_SERVER_CONNECT |
                                               SSL_OP_ALLOW_UNSAFE_LEGACY_RENEGOTIATION));
    SSL_CTX_set_options(library, SSL_OP_NO_COMPRESSION | SSL_OP_ENABLE_MIDDLEBOX_COMPAT);
    SSL_CTX_set_block_padding(library, 0);
    /* A server may ask for a certificate once it has seen the request: by renegotiation in TLS 1.2,
     * and by post-handshake authentication in 1.3. HTTP/2 forbids both (RFC 9113, 9.2). */
    if (options->protocol->renegotiation_refusal)
        SSL_CTX_set_options(library, SSL_OP_NO_RENEGOTIATION);
    else
        SSL_CTX_set_post_handshake_auth(library, 1);
}

bool tls_offer_set(SSL_CTX *library, const struct tls_options *options, char *cause)
{
    extensions_offer(library, options);
    if (!SSL_CTX_set_cipher_list(library, OSSL_default_cipher_list()) ||
        !SSL_CTX_set_ciphersuites(library, OSSL_default_ciphersuites()) ||
        !SSL_CTX_set1_sigalgs_list(library, signatures) ||
        !SSL_CTX_set1_client_sigalgs_list(library, signatures))
        return tls_cause_set(cause, "cannot set up TLS (%s)", tls_take_reason());
    return versions_offer(library, options, cause) &&
           groups_offer(library, options->groups ? options->groups : default_groups, cause);
}

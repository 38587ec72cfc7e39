/* The inside of TLS contexts, peers and connections. */
#pragma once

#include <openssl/ssl.h>

#include "protocols/tls_options.h"
#include "protocols/tls_tickets.h"

struct tls_context {
    SSL_CTX *library;
    BIO_METHOD *transport;
    const struct protocol_ops *protocol;
    bool verifies, has_certificate;
};

struct tls_peer {
    struct tls_context *context;
    struct tls_tickets tickets;

    uint8_t *output;
    size_t output_length, output_capacity;
    const struct tls *output_owner;

    char failure[TLS_CAUSE_SIZE];
    bool is_address;
    char name[];
};

struct tls {
    SSL *library;
    struct tls_peer *peer;
    struct span *input; /* only during a call that reads */
    BIO *held;          /* plain text that waits for a renegotiation to end; or NULL */
    bool has_received, is_established, was_asked_for_certificate, has_failed;
};

/* Lets OpenSSL read a connection's `input` and write to its peer's `output`. The BIO's data is the
 * connection. NULL when memory runs out. */
BIO_METHOD *tls_transport_create(void);

/* Sets what a handshake offers: versions, ciphers, groups, signatures and extensions. */
bool tls_offer_set(SSL_CTX *library, const struct tls_options *options, char *cause);

/* Fills in a cause of TLS_CAUSE_SIZE. Always returns false. */
__attribute__((format(printf, 2, 3))) bool tls_cause_set(char *cause, const char *format, ...);

/* Puts the thread's OpenSSL errors into plain words in the peer's `failure`, and clears them. */
void tls_explain_failure(const struct tls *tls);

/* OpenSSL's words for the thread's first error, after which the errors are cleared. */
const char *tls_take_reason(void);

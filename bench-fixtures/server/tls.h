/* The server's side of TLS, over memory buffers. */
#pragma once

#include <openssl/ssl.h>

#include "scenarios/base/text.h"

/* With NULL paths, makes a self-signed certificate for localhost. NULL on failure. */
SSL_CTX *fixture_tls_create(const char *cert_path, const char *key_path, struct error *error);

/* A session for one client, freed with SSL_free(); NULL on failure. */
SSL *fixture_tls_accept(SSL_CTX *context);

/* Hands over bytes from the socket. */
MUST_CHECK bool fixture_tls_feed(SSL *tls, const char *bytes, size_t length);

/* Returns the number of decrypted bytes, 0 if more must be fed first, or -1 at the end. */
int fixture_tls_read(SSL *tls, char *plain, int capacity);

bool fixture_tls_chose_h2(const SSL *tls);

/* Replaces `output` with what must go to the socket, handshake messages and alerts included. */
MUST_CHECK bool fixture_tls_encrypt(SSL *tls, struct text *output, bool is_last);

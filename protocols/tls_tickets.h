/* The sessions with which one peer's connections resume. */
#pragma once

#include <openssl/ssl.h>
#include <stdbool.h>

enum {
    TLS_TICKETS_MAX = 256
};

/* A ring; zeroed, it is empty. Each ticket is handed out once, since a server may accept it only
 * once, but the last is shared until another arrives. */
struct tls_tickets {
    SSL_SESSION *ring[TLS_TICKETS_MAX];
    size_t oldest, count;
    bool is_last_spent;
};

/* Keeps a copy, which nothing that happens to the original's connection can spoil. */
void tls_tickets_add(struct tls_tickets *tickets, const SSL_SESSION *session);

/* A session that the caller frees, or NULL. */
SSL_SESSION *tls_tickets_take(struct tls_tickets *tickets);

void tls_tickets_clear(struct tls_tickets *tickets);

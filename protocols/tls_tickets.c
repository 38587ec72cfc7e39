#include "protocols/tls_tickets.h"

static void tls_tickets_drop_oldest(struct tls_tickets *tickets)
{
    SSL_SESSION_free(tickets->ring[tickets->oldest]);
    tickets->oldest = (tickets->oldest + 1) % TLS_TICKETS_MAX;
    tickets->count--;
    tickets->is_last_spent = false;
}

void tls_tickets_add(struct tls_tickets *tickets, const SSL_SESSION *session)
{
    SSL_SESSION *copy = SSL_SESSION_is_resumable(session) ? SSL_SESSION_dup(session) : NULL;
    if (!copy)
        return;
    if (tickets->is_last_spent || tickets->count == TLS_TICKETS_MAX)
        tls_tickets_drop_oldest(tickets);
    tickets->ring[(tickets->oldest + tickets->count++) % TLS_TICKETS_MAX] = copy;
}

SSL_SESSION *tls_tickets_take(struct tls_tickets *tickets)
{
    if (tickets->count == 0)
        return NULL;
    if (tickets->count > 1)
        return tickets->ring[(tickets->oldest + --tickets->count) % TLS_TICKETS_MAX];
    /* A copy, because OpenSSL marks a TLS 1.3 session as not resumable once it is used. */
    tickets->is_last_spent = true;
    return SSL_SESSION_dup(tickets->ring[tickets->oldest]);
}

void tls_tickets_clear(struct tls_tickets *tickets)
{
    while (tickets->count > 0)
        tls_tickets_drop_oldest(tickets);
}

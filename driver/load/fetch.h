/* One request and its whole reply: a blocking GET on a new HTTP/1.1 connection. A fetcher may be
 * used from any thread, by one at a time. */
#pragma once

#include "scenarios/scenario.h"

struct addrinfo;
struct fetcher;

/* `port` stands for ${PORT}. Of `tls`, which may be NULL, the trust, the client certificate and the
 * groups apply. NULL on failure. No error quotes the URL, which may hold a password. */
struct fetcher *fetcher_create(const char *url, uint16_t port, const struct tls_settings *tls,
                               struct error *error);
void fetcher_destroy(struct fetcher *fetcher);

/* Where it connects to, in the order in which that is tried. */
const struct addrinfo *fetcher_addresses(const struct fetcher *fetcher);

/* Appends the body. False unless a whole reply with status 200 and up to 64 MiB came in time. */
MUST_CHECK bool fetcher_get(struct fetcher *fetcher, uint64_t timeout_ns, struct text *body,
                            struct error *error);

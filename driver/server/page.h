/* A page that is fetched now and then, with a blocking GET on a new HTTP/1.1 connection. */
#pragma once

#include "scenarios/scenario.h"

struct addrinfo;
struct page;

/* `port` stands for ${PORT}. Of `tls`, which may be NULL, the trust and the client certificate
 * apply. NULL on failure. No error quotes the URL, which may hold a password. */
struct page *page_open(const char *url, uint16_t port, const struct tls_settings *tls,
                       struct error *error);
void page_close(struct page *page);

/* Where it is fetched from, in the order in which that is tried. */
const struct addrinfo *page_addresses(const struct page *page);

/* Appends the body. False unless a whole reply with status 200 came in time. */
MUST_CHECK bool page_fetch(struct page *page, uint64_t timeout_ns, struct text *body,
                           struct error *error);

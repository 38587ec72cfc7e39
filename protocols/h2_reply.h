/* The rules for a well-formed HTTP/2 reply (RFC 9113, 8.1 to 8.3). nghttp2's own are switched off,
 * because they refuse a content-length on a 204 or 1xx, which servers send and browsers accept.
 *
 * Each function notes what it learns in the exchange, and returns NULL or the fault in words. */
#pragma once

#include "protocols/exchange.h"

const char *h2_reply_take_field(struct exchange *exchange, struct span name, struct span value);

/* At the end of a header section: interim, final or trailing. */
const char *h2_reply_end_section(struct exchange *exchange, bool ends_stream);

const char *h2_reply_take_body(struct exchange *exchange, struct span piece);

/* At the end of the stream. */
const char *h2_reply_end(const struct exchange *exchange);

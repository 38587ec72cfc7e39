/* What a reply's headers say, in any version of HTTP. It is noted in the exchange. */
#pragma once

#include "protocols/exchange.h"
#include "protocols/fields.h"

/* The headers that abload reads. */
enum header_kind {
    HEADER_CONTENT_LENGTH,
    HEADER_CONNECTION,
    HEADER_TRANSFER_ENCODING,
    HEADER_CONTENT_TYPE,
    HEADER_CONTENT_ENCODING,
    HEADER_GRPC_STATUS,
    HEADER_OTHER,
};

static const char *const HEADER_NAMES[HEADER_OTHER] = {
    [HEADER_CONTENT_LENGTH] = "content-length",       [HEADER_CONNECTION] = "connection",
    [HEADER_TRANSFER_ENCODING] = "transfer-encoding", [HEADER_CONTENT_TYPE] = "content-type",
    [HEADER_CONTENT_ENCODING] = "content-encoding",   [HEADER_GRPC_STATUS] = "grpc-status",
};

static inline enum header_kind header_kind_of(struct span name)
{
#pragma GCC unroll 8 /* makes each name a constant */
    for (enum header_kind kind = 0; kind < HEADER_OTHER; kind++)
        if (span_is(name, HEADER_NAMES[kind]))
            return kind;
    return HEADER_OTHER;
}

/* Notes a Content-Length. It may be repeated, or be a list, if all agree (RFC 9110, 8.6). */
bool headers_take_lengths(struct exchange *exchange, struct span value);

/* The same, and cheaper for the usual one. */
static inline bool headers_take_length(struct exchange *exchange, struct span value)
{
    if (exchange->length_rule != LENGTH_OPEN || !decimal_parse(value, &exchange->declared_bytes))
        return headers_take_lengths(exchange, value);
    exchange->length_rule = LENGTH_DECLARED;
    return true;
}

/* Notes a coding that was applied to the body. */
void headers_take_coding(struct exchange *exchange, struct span coding);

/* Notes what a header of the final reply says of the body's coding, or of a gRPC call. */
void headers_take(struct exchange *exchange, enum header_kind kind, struct span value);

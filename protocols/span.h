#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Bytes that belong to someone else. */
struct span {
    const uint8_t *bytes;
    size_t length;
};

static inline void span_advance(struct span *span, size_t length)
{
    *span = (struct span){span->bytes + length, span->length - length};
}

/* Its first `length` bytes, or all if it has fewer. */
static inline struct span span_first(struct span span, uint64_t length)
{
    return (struct span){span.bytes, length < span.length ? (size_t)length : span.length};
}

/* A chunked body and its trailers (RFC 9112, 7.1). llhttp's own reader refuses legal ones: those
 * with blanks around an extension or an escape in it, and the padded sizes of older servers. */
#pragma once

#include "protocols/span.h"

enum chunks_state {
    CHUNKS_BEFORE_SIZE,
    CHUNKS_IN_SIZE,
    CHUNKS_AFTER_SIZE,
    CHUNKS_IN_EXTENSION,
    CHUNKS_IN_DATA,
    CHUNKS_AFTER_DATA,
    CHUNKS_BEFORE_TRAILER,
    CHUNKS_IN_TRAILER,
    CHUNKS_DONE,
    CHUNKS_BAD_SIZE,
};

/* All zero at the start of a body. */
struct chunks {
    uint64_t size; /* in CHUNKS_IN_DATA, what is left of it */
    enum chunks_state state;
};

static inline bool chunks_are_in_trailers(const struct chunks *chunks)
{
    return chunks->state == CHUNKS_BEFORE_TRAILER || chunks->state == CHUNKS_IN_TRAILER;
}

/* Takes framing off the input, and then at most one piece of data, which it returns. Stops at
 * CHUNKS_DONE and CHUNKS_BAD_SIZE, and where the trailers begin. */
struct span chunks_read(struct chunks *chunks, struct span *input);

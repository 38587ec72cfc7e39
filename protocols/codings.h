/* Content codings (RFC 9110, 8.4.1): one set of operations for each library that decodes them. */
#pragma once

#include "protocols/span.h"

struct coding {
    const char *name;
    /* The state for a body that begins with this byte; NULL when memory runs out. */
    void *(*open)(uint8_t first_byte);
    /* Takes some input, and writes up to `*length` bytes; `*length` is then how many. False if the
     * input is not valid. There may be more output as long as it fills the buffer. */
    bool (*decode)(void *state, struct span *input, uint8_t *output, size_t *length);
    void (*close)(void *state);
};

/* NULL for one that this build cannot decode. */
const struct coding *coding_find(const char *name);

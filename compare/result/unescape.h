/* Reads text as if every usual escape in it were undone, to find a value however it was logged. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct unescaped {
    char bytes[4];
    size_t length;   /* 0 for a backslash that only quotes what follows it */
    const char *end; /* of what was read */
};

/* Whether a byte may start an escape. */
static inline bool unescape_may_start(char byte)
{
    return byte == '%' || byte == '\\' || byte == '&';
}

/* The character at `at`: %26, \u0026, \x26, \046, \n, &amp; and &#38; are undone, and so are
 * escapes of escapes, such as %2526. The end is always past `at`. */
struct unescaped unescape_next(const char *at, const char *end);

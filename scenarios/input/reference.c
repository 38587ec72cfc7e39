#include "scenarios/input/reference.h"

#include <string.h>

struct reference reference_find(const char *text, const char *end, const char *opening)
{
    size_t length = strlen(opening);
    for (const char *at = text; (at = memmem(at, (size_t)(end - at), opening, length)); at++) {
        if (at > text && at[-1] == '$')
            continue;
        const char *name = at + length;
        const char *close = memchr(name, '}', (size_t)(end - name));
        if (!close)
            return (struct reference){.start = at, .name = name};
        return (struct reference){at, name, (size_t)(close - name), close + 1};
    }
    return (struct reference){0};
}

#include "driver/load/backlog.h"

#include <string.h>

#include "protocols/session.h"
#include "scenarios/base/memory.h"

enum {
    BACKLOG_MAX = 4 * SESSION_OUTPUT_MAX
};

struct backlog {
    size_t start, end, capacity;
    uint8_t bytes[];
};

bool backlog_add(struct backlog **backlog, struct span bytes)
{
    struct backlog *grown = *backlog ? *backlog : memory_allocate(1, sizeof *grown);
    size_t end = grown->end + bytes.length;
    bool fits = end <= BACKLOG_MAX;
    if (fits && end > grown->capacity) {
        grown = memory_resize(grown, 1, sizeof *grown + end);
        grown->capacity = end;
    }
    if (fits) {
        memcpy(grown->bytes + grown->end, bytes.bytes, bytes.length);
        grown->end = end;
    }
    *backlog = grown;
    return fits;
}

struct span backlog_peek(const struct backlog *backlog)
{
    if (!backlog)
        return (struct span){0};
    return (struct span){backlog->bytes + backlog->start, backlog->end - backlog->start};
}

void backlog_consume(struct backlog *backlog, size_t length)
{
    backlog->start += length;
    if (backlog->start == backlog->end)
        backlog->start = backlog->end = 0;
}

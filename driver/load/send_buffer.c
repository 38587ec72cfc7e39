#include "driver/load/send_buffer.h"

#include <string.h>

#include "protocols/session.h"
#include "scenarios/base/memory.h"

enum {
    SEND_BUFFER_MAX = 4 * SESSION_OUTPUT_MAX
};

struct send_buffer {
    size_t start, end, capacity;
    uint8_t bytes[];
};

bool send_buffer_add(struct send_buffer **send_buffer, struct span bytes)
{
    struct send_buffer *grown = *send_buffer ? *send_buffer : memory_allocate(1, sizeof *grown);
    size_t end = grown->end + bytes.length;
    bool fits = end <= SEND_BUFFER_MAX;
    if (fits && end > grown->capacity) {
        grown = memory_resize(grown, 1, sizeof *grown + end);
        grown->capacity = end;
    }
    if (fits) {
        memcpy(grown->bytes + grown->end, bytes.bytes, bytes.length);
        grown->end = end;
    }
    *send_buffer = grown;
    return fits;
}

struct span send_buffer_peek(const struct send_buffer *send_buffer)
{
    if (!send_buffer)
        return (struct span){0};
    return (struct span){send_buffer->bytes + send_buffer->start,
                         send_buffer->end - send_buffer->start};
}

void send_buffer_consume(struct send_buffer *send_buffer, size_t length)
{
    send_buffer->start += length;
    if (send_buffer->start == send_buffer->end)
        send_buffer->start = send_buffer->end = 0;
}

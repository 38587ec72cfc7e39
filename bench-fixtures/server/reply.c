#include "bench-fixtures/server/reply.h"

#include <string.h>

static const struct {
    const char *status, *reason, *type, *pattern;
} KINDS[] = {
    [REPLY_OK] = {"200", "OK", "text/plain", "Hello, world\n"},
    [REPLY_UNAVAILABLE] = {"503", "Service Unavailable", "text/plain", "Unavailable\n"},
    [REPLY_BAD_REQUEST] = {"400", "Bad Request", "text/plain", "Bad request\n"},
    [REPLY_STATS] = {"200", "OK", "application/json", NULL},
};

/* printf would be a good part of the cost of an empty request. */
static void decimal_write(char *digits, uint64_t number)
{
    size_t count = 1;
    for (uint64_t rest = number / 10; rest; rest /= 10)
        count++;
    digits[count] = '\0';
    for (; count; number /= 10)
        digits[--count] = (char)('0' + number % 10);
}

void content_prepare(struct content *content, enum reply_kind kind, bool is_head,
                     uint64_t body_bytes, const struct stats *stats)
{
    content->status = KINDS[kind].status;
    content->reason = KINDS[kind].reason;
    content->type = KINDS[kind].type;
    content->pattern = KINDS[kind].pattern;
    if (kind == REPLY_STATS) {
        text_free(&content->owned);
        stats_format(stats, false, &content->owned);
        content->pattern = text_string(&content->owned);
    }
    content->pattern_bytes = strlen(content->pattern);
    uint64_t length = kind == REPLY_OK ? body_bytes : content->pattern_bytes;
    decimal_write(content->length, length);
    content->sent_bytes = 0;
    content->left_bytes = is_head ? 0 : length;
}

size_t content_read(struct content *content, char *buffer, size_t capacity)
{
    size_t wanted = content->left_bytes < capacity ? (size_t)content->left_bytes : capacity;
    size_t filled = 0;
    for (; filled < wanted && filled < content->pattern_bytes; filled++)
        buffer[filled] = content->pattern[(content->sent_bytes + filled) % content->pattern_bytes];
    for (; filled < wanted; filled *= 2)
        memcpy(buffer + filled, buffer, filled < wanted - filled ? filled : wanted - filled);
    content->sent_bytes += wanted;
    content->left_bytes -= wanted;
    return wanted;
}

void content_free(struct content *content)
{
    text_free(&content->owned);
}

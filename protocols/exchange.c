#include <string.h>

#include "protocols/prepared.h"

/* Knuth-Morris-Pratt, whose whole state between reads is the length matched so far. */
void exchange_search_body(struct exchange *exchange, const uint8_t *bytes, size_t length)
{
    const struct message *message = exchange->message;
    const uint8_t *expected = message->expected.bytes;
    const uint8_t *end = bytes + length;
    uint32_t matched = exchange->matched_length;

    for (; bytes < end; bytes++) {
        if (matched == 0) {
            bytes = memchr(bytes, expected[0], (size_t)(end - bytes));
            if (!bytes)
                break;
        }
        while (matched > 0 && expected[matched] != *bytes)
            matched = message->fallbacks[matched - 1];
        if (expected[matched] == *bytes && ++matched == message->expected.length) {
            exchange->body_matches = true;
            break;
        }
    }
    exchange->matched_length = matched;
}

struct span exchange_take_h1_output(struct exchange *exchange, size_t limit)
{
    const struct message *message = exchange->message;
    struct span part = message->h1_start;
    size_t offset = exchange->body_sent;
    if (offset >= part.length) {
        offset -= part.length;
        part = message->h1_rest;
    }
    size_t length = part.length - offset < limit ? part.length - offset : limit;
    if (length == 0)
        return (struct span){0};
    exchange->body_sent += length;
    return (struct span){part.bytes + offset, length};
}

/* The inside of a message, for the sessions in this folder. */
#pragma once

#include <nghttp2/nghttp2.h>

#include "protocols/message.h"

/* Where a varying part goes. */
struct hole {
    const void *part; /* NULL for the body's length */
    size_t position;  /* an offset in `h1_start`, or an index in `fields` */
};

struct message {
    /* HTTP/1.1: the head with a small body, and then a large body. */
    struct span h1_start, h1_rest;
    /* HTTP/2. */
    nghttp2_nv *fields;
    size_t field_count;
    struct span body;

    struct span expected;
    /* [n]: how much of `expected` still matches when the byte after n + 1 matched ones does not. */
    uint32_t *fallbacks;

    bool is_tls, is_head, is_idempotent, asks_to_close;

    /* Of a message that varies. */
    uint32_t h1_hole_count, hole_count; /* those of HTTP/1.1 come first */
    struct hole *holes;
    const void *body_part;
    size_t body_offset, room_bytes;
};

enum {
    LENGTH_DIGITS_SIZE = 24
};

/* Writes a string that ends where `digits` does, and returns its start. */
static inline const char *length_spell(size_t length, char digits[LENGTH_DIGITS_SIZE])
{
    char *digit = &digits[LENGTH_DIGITS_SIZE - 1];
    *digit = '\0';
    do {
        *--digit = (char)('0' + length % 10);
        length /= 10;
    } while (length > 0);
    return digit;
}

/* Clears what an earlier use left in the exchange. */
static inline void exchange_begin(struct exchange *exchange)
{
    const struct message *message = exchange->message;
    *exchange = (struct exchange){.message = message, .body_matches = !message->expected.length};
}

/* Goes on with the search for the expected body, which has not been found yet. */
void exchange_search_body(struct exchange *exchange, const uint8_t *bytes, size_t length);

/* In the HTTP/1.1 form, `body_sent` counts the head too. */
static inline bool exchange_has_h1_output(const struct exchange *exchange)
{
    const struct message *message = exchange->message;
    return exchange->body_sent < message->h1_start.length + message->h1_rest.length;
}

/* The next piece of the HTTP/1.1 form, of at most `limit` bytes. It counts as sent. */
struct span exchange_take_h1_output(struct exchange *exchange, size_t limit);

/* Finds many values in a text in one pass. A long value is kept as overlapping fragments of one
 * size, so the time is linear in the text and the values, and a value that was cut is found too. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FRAGMENT_MAX = 16
};

/* A zeroed set is empty and ready. It holds hashes, not the bytes. */
struct fragments {
    struct fragment_slot *slots;
    size_t count, capacity;
    uint16_t *lengths; /* by a hash of the last bytes: a bit for each length that ends so */
};

/* Whether a value is unlikely to be in a text by chance. Such a value is found in either case, and
 * with + for a space. */
bool fragment_is_distinct(const char *bytes, size_t length);

/* Adds a fragment of 1 to FRAGMENT_MAX bytes, or more `marks` to it. They are the caller's bits. */
void fragments_add(struct fragments *set, const char *bytes, size_t length, unsigned marks);

/* Whether it is asked about these bytes for the first time. No search will find them. */
bool fragments_is_new(struct fragments *set, const void *bytes, size_t length);

struct fragment_match {
    const char *start, *end; /* in the text */
    const char *bytes;       /* without escapes; valid during the call */
    size_t length;
    unsigned marks;
};

/* Reports every match, in the order of their ends, in the text as it is or without its escapes. */
void fragments_search(const struct fragments *set, const char *text, size_t length, bool unescapes,
                      void (*on_match)(void *context, const struct fragment_match *match),
                      void *context);

void fragments_free(struct fragments *set);

/* What an import left out or changed, gathered by cause so that a huge file gives a short list. */
#pragma once

#include <stdint.h>

#include "scenarios/base/memory.h"
#include "scenarios/base/text.h"

/* Where a request was written. Line 0 stands for the whole file. */
struct position {
    unsigned line;
    unsigned entry; /* from 1 in a HAR file, which may have only one line; otherwise 0 */
};

/* Zeroed notes are empty and ready. */
struct notes {
    struct arena arena;
    struct note *items;
    size_t count;
};

/* A cause never quotes a value from the input, which may be a secret. */
void notes_add(struct notes *notes, struct position position, const char *format, ...)
    PRINTF_LIKE(3);

/* The same for `count` lines or entries, of which the first is at `position`. */
void notes_add_many(struct notes *notes, struct position position, uint64_t count,
                    const char *cause);

/* Adds "source:line: cause" for each, made printable: by line, and then those of the whole file. */
void notes_write(struct notes *notes, const char *source, struct text *out);

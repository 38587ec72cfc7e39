/* Allocation outside the request path. Nothing here returns NULL: running out of memory ends
 * the program with a message, which also stops the servers that it started. */
#pragma once

#include <stddef.h>

#include "scenarios/base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed memory for `count` items; the caller frees it with free(). */
void *memory_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* realloc() for `count` items. New bytes are not zeroed. */
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));

/* Owns many allocations that die together. A zeroed arena is empty and ready. */
struct arena {
    struct arena_block *blocks;
};

/* Zeroed memory for `count` items. */
void *arena_allocate(struct arena *arena, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* Returns `items`, or a larger copy, with a zeroed item at [count]. `items` must be NULL or come
 * from this function, called with counts 0, 1, 2... */
void *arena_extend(struct arena *arena, void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* A copy of `length` bytes with a NUL after them. */
char *arena_copy(struct arena *arena, const void *bytes, size_t length)
    __attribute__((returns_nonnull));

/* A copy of a string; NULL stays NULL. */
char *arena_string(struct arena *arena, const char *string);

char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* Frees everything, and leaves the arena empty. */
void arena_free(struct arena *arena);

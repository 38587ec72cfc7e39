#include "scenarios/base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *next;
    max_align_t bytes[];
};

static size_t memory_size(size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        memory_exhausted();
    return count && size ? count * size : 1;
}

void *memory_allocate(size_t count, size_t size)
{
    void *block = calloc(1, memory_size(count, size));
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_resize(void *block, size_t count, size_t size)
{
    block = realloc(block, memory_size(count, size));
    if (!block)
        memory_exhausted();
    return block;
}

void *arena_allocate(struct arena *arena, size_t count, size_t size)
{
    struct arena_block *block = memory_allocate(1, sizeof *block + memory_size(count, size));
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *arena_extend(struct arena *arena, void *items, size_t count, size_t size)
{
    /* The capacity is always the next power of two, so it need not be stored. */
    if (count & (count - 1))
        return items;
    void *larger = arena_allocate(arena, count ? count * 2 : 1, size);
    if (count)
        memcpy(larger, items, count * size);
    return larger;
}

char *arena_copy(struct arena *arena, const void *bytes, size_t length)
{
    char *copy = arena_allocate(arena, length + 1, 1);
    if (length)
        memcpy(copy, bytes, length);
    return copy;
}

char *arena_string(struct arena *arena, const char *string)
{
    return string ? arena_copy(arena, string, strlen(string)) : NULL;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    char *formatted = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&formatted, format, arguments);
    va_end(arguments);
    if (length < 0)
        memory_exhausted();
    char *copy = arena_copy(arena, formatted, (size_t)length);
    free(formatted);
    return copy;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}

#include "protocols/recycler.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* Lies before the bytes that are handed out. */
struct recycler_block {
    alignas(max_align_t) size_t capacity;
    struct recycler_block *next;
};

/* Not inlined, which keeps recycler_allocate() to a few instructions. */
static __attribute__((noinline)) void *recycler_allocate_new(size_t size)
{
    size_t capacity =
        (size + RECYCLER_CLASS_BYTES - 1) / RECYCLER_CLASS_BYTES * RECYCLER_CLASS_BYTES;
    struct recycler_block *block = size <= SIZE_MAX / 2 ? malloc(sizeof *block + capacity) : NULL;
    if (!block)
        return NULL;
    block->capacity = capacity;
    return block + 1;
}

static void *recycler_allocate(size_t size, void *user)
{
    struct recycler *recycler = user;
    size_t size_class = (size + RECYCLER_CLASS_BYTES - 1) / RECYCLER_CLASS_BYTES;
    bool is_small = size <= (size_t)(RECYCLER_CLASS_COUNT - 1) * RECYCLER_CLASS_BYTES;
    struct recycler_block *block = is_small ? recycler->free_blocks[size_class] : NULL;
    if (!block)
        return recycler_allocate_new(size);
    recycler->free_blocks[size_class] = block->next;
    recycler->kept_bytes -= sizeof *block + block->capacity;
    return block + 1;
}

static void recycler_release(void *bytes, void *user)
{
    struct recycler *recycler = user;
    if (!bytes)
        return;
    struct recycler_block *block = (struct recycler_block *)bytes - 1;
    size_t size_class = block->capacity / RECYCLER_CLASS_BYTES;
    if (size_class >= RECYCLER_CLASS_COUNT || recycler->kept_bytes >= RECYCLER_KEPT_BYTES_MAX) {
        free(block);
        return;
    }
    block->next = recycler->free_blocks[size_class];
    recycler->free_blocks[size_class] = block;
    recycler->kept_bytes += sizeof *block + block->capacity;
}

static void *recycler_allocate_zeroed(size_t count, size_t size, void *user)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total))
        return NULL;
    void *bytes = recycler_allocate(total, user);
    return bytes ? memset(bytes, 0, total) : NULL;
}

static void *recycler_resize(void *bytes, size_t size, void *user)
{
    if (!bytes)
        return recycler_allocate(size, user);
    size_t capacity = ((struct recycler_block *)bytes - 1)->capacity;
    if (size <= capacity)
        return bytes;
    void *larger = recycler_allocate(size, user);
    if (!larger)
        return NULL;
    memcpy(larger, bytes, capacity);
    recycler_release(bytes, user);
    return larger;
}

nghttp2_mem recycler_allocator(struct recycler *recycler)
{
    return (nghttp2_mem){
        .mem_user_data = recycler,
        .malloc = recycler_allocate,
        .free = recycler_release,
        .calloc = recycler_allocate_zeroed,
        .realloc = recycler_resize,
    };
}

void recycler_empty(struct recycler *recycler)
{
    for (size_t size_class = 0; size_class < RECYCLER_CLASS_COUNT; size_class++) {
        while (recycler->free_blocks[size_class]) {
            struct recycler_block *block = recycler->free_blocks[size_class];
            recycler->free_blocks[size_class] = block->next;
            free(block);
        }
    }
    recycler->kept_bytes = 0;
}

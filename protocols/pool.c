#include "protocols/pool.h"

#include <stdalign.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* Lies before the bytes that are handed out. */
struct pool_block {
    alignas(max_align_t) size_t capacity;
    struct pool_block *next;
};

static void *pool_allocate(size_t size, void *user)
{
    struct pool *pool = user;
    if (size > SIZE_MAX / 2)
        return NULL;
    size_t size_class = (size + POOL_CLASS_BYTES - 1) / POOL_CLASS_BYTES;
    struct pool_block *block = size_class < POOL_CLASS_COUNT ? pool->free_blocks[size_class] : NULL;
    if (block) {
        pool->free_blocks[size_class] = block->next;
        pool->kept_bytes -= sizeof *block + block->capacity;
        return block + 1;
    }
    block = malloc(sizeof *block + size_class * POOL_CLASS_BYTES);
    if (!block)
        return NULL;
    block->capacity = size_class * POOL_CLASS_BYTES;
    return block + 1;
}

static void pool_release(void *bytes, void *user)
{
    struct pool *pool = user;
    if (!bytes)
        return;
    struct pool_block *block = (struct pool_block *)bytes - 1;
    size_t size_class = block->capacity / POOL_CLASS_BYTES;
    if (size_class >= POOL_CLASS_COUNT || pool->kept_bytes >= POOL_KEPT_BYTES_MAX) {
        free(block);
        return;
    }
    block->next = pool->free_blocks[size_class];
    pool->free_blocks[size_class] = block;
    pool->kept_bytes += sizeof *block + block->capacity;
}

static void *pool_allocate_zeroed(size_t count, size_t size, void *user)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total))
        return NULL;
    void *bytes = pool_allocate(total, user);
    return bytes ? memset(bytes, 0, total) : NULL;
}

static void *pool_resize(void *bytes, size_t size, void *user)
{
    if (!bytes)
        return pool_allocate(size, user);
    size_t capacity = ((struct pool_block *)bytes - 1)->capacity;
    if (size <= capacity)
        return bytes;
    void *larger = pool_allocate(size, user);
    if (!larger)
        return NULL;
    memcpy(larger, bytes, capacity);
    pool_release(bytes, user);
    return larger;
}

nghttp2_mem pool_allocator(struct pool *pool)
{
    return (nghttp2_mem){
        .mem_user_data = pool,
        .malloc = pool_allocate,
        .free = pool_release,
        .calloc = pool_allocate_zeroed,
        .realloc = pool_resize,
    };
}

void pool_empty(struct pool *pool)
{
    for (size_t size_class = 0; size_class < POOL_CLASS_COUNT; size_class++) {
        while (pool->free_blocks[size_class]) {
            struct pool_block *block = pool->free_blocks[size_class];
            pool->free_blocks[size_class] = block->next;
            free(block);
        }
    }
    pool->kept_bytes = 0;
}

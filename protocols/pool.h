/* Recycles the small blocks that nghttp2 takes and frees for every request. For one thread. */
#pragma once

#include <nghttp2/nghttp2.h>

enum {
    POOL_CLASS_BYTES = 32,
    POOL_CLASS_COUNT = 33,
    /* Free blocks beyond this much go back to the system. */
    POOL_KEPT_BYTES_MAX = 4 * 1024 * 1024,
};

/* A zeroed pool is empty and ready. */
struct pool {
    struct pool_block *free_blocks[POOL_CLASS_COUNT];
    size_t kept_bytes;
};

nghttp2_mem pool_allocator(struct pool *pool);

/* Returns the free blocks to the system. */
void pool_empty(struct pool *pool);

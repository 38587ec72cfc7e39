/* Recycles the small blocks that nghttp2 takes and frees for every request. For one thread. */
#pragma once

#include <nghttp2/nghttp2.h>

enum {
    RECYCLER_CLASS_BYTES = 32,
    RECYCLER_CLASS_COUNT = 33,
    /* Free blocks beyond this much go back to the system. */
    RECYCLER_KEPT_BYTES_MAX = 4 * 1024 * 1024,
};

/* A zeroed recycler is empty and ready. */
struct recycler {
    struct recycler_block *free_blocks[RECYCLER_CLASS_COUNT];
    size_t kept_bytes;
};

nghttp2_mem recycler_allocator(struct recycler *recycler);

/* Returns the free blocks to the system. */
void recycler_empty(struct recycler *recycler);

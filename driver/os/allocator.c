#include "driver/os/allocator.h"

#include <malloc.h>

void allocator_map_large_blocks(void)
{
    /* Left to itself, glibc would soon take them from the heap and zero them. */
    mallopt(M_MMAP_THRESHOLD, 128 * 1024);
}

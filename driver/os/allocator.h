/* The C library's malloc(). */
#pragma once

/* Makes every large block come straight from the kernel, so that it takes no memory until it is
 * written to. Histograms are large and mostly untouched. */
void allocator_map_large_blocks(void);

/* Times in nanoseconds, in HdrHistogram's buckets: 3 significant digits from 1 ns to 1 hour. */
#pragma once

#include <stdint.h>

#include "scenarios/base/memory.h"

#define HISTOGRAM_HIGHEST_NS UINT64_C(3600000000000)
enum {
    HISTOGRAM_BUCKETS = 33 * 1024
};

/* For recording. It holds no pointers, and a zeroed one is empty. It is 264 KiB, most of which is
 * never touched: merging and clearing go only from the bucket of `min_ns` to that of `max_ns`. */
struct histogram {
    uint64_t count, sum_ns, min_ns, max_ns;
    uint64_t buckets[HISTOGRAM_BUCKETS];
};

static inline uint32_t histogram_bucket(uint64_t value_ns)
{
    if (value_ns > HISTOGRAM_HIGHEST_NS)
        value_ns = HISTOGRAM_HIGHEST_NS;
    unsigned shift = 53U - (unsigned)__builtin_clzll(value_ns | 2047);
    return (shift << 10) + (uint32_t)(value_ns >> shift);
}

static inline void histogram_record(struct histogram *histogram, uint64_t value_ns)
{
    if (value_ns < histogram->min_ns || histogram->count == 0)
        histogram->min_ns = value_ns;
    if (value_ns > histogram->max_ns)
        histogram->max_ns = value_ns;
    histogram->count++;
    histogram->sum_ns += value_ns;
    histogram->buckets[histogram_bucket(value_ns)]++;
}

void histogram_merge(struct histogram *into, const struct histogram *from);
void histogram_clear(struct histogram *histogram);

/* For keeping: the same figures, with only the buckets that hold something, in rising order. */
struct distribution {
    uint64_t count, sum_ns, min_ns, max_ns;
    struct bin {
        uint32_t bucket;
        uint64_t count;
    } * bins;
    size_t bin_count;
};

struct distribution histogram_pack(const struct histogram *histogram, struct arena *arena);
void histogram_add(struct histogram *into, const struct distribution *from);

/* The highest value of the bucket that holds the quantile, but at most the maximum. NaN if empty.
 */
double distribution_quantile(const struct distribution *distribution, double quantile);

/* The lowest and the highest value that fall into a bucket. */
uint64_t histogram_bucket_lowest(uint32_t bucket);
uint64_t histogram_bucket_highest(uint32_t bucket);

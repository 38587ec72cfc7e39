#include "compare/result/histogram.h"

#include <math.h>

static unsigned bucket_shift(uint32_t bucket)
{
    return bucket < 2048 ? 0 : (bucket >> 10) - 1;
}

uint64_t histogram_bucket_lowest(uint32_t bucket)
{
    unsigned shift = bucket_shift(bucket);
    return (uint64_t)(bucket - (shift << 10)) << shift;
}

uint64_t histogram_bucket_highest(uint32_t bucket)
{
    return histogram_bucket_lowest(bucket) + (UINT64_C(1) << bucket_shift(bucket)) - 1;
}

static void totals_add(struct histogram *into, uint64_t count, uint64_t sum_ns, uint64_t min_ns,
                       uint64_t max_ns)
{
    if (min_ns < into->min_ns || into->count == 0)
        into->min_ns = min_ns;
    if (max_ns > into->max_ns)
        into->max_ns = max_ns;
    into->count += count;
    into->sum_ns += sum_ns;
}

/* Here and in clearing, empty buckets are only read: a write would make their page resident. */
void histogram_merge(struct histogram *into, const struct histogram *from)
{
    if (from->count == 0)
        return;
    totals_add(into, from->count, from->sum_ns, from->min_ns, from->max_ns);
    uint32_t last = histogram_bucket(from->max_ns);
    for (uint32_t bucket = histogram_bucket(from->min_ns); bucket <= last; bucket++)
        if (from->buckets[bucket])
            into->buckets[bucket] += from->buckets[bucket];
}

void histogram_clear(struct histogram *histogram)
{
    if (histogram->count == 0)
        return;
    uint32_t last = histogram_bucket(histogram->max_ns);
    for (uint32_t bucket = histogram_bucket(histogram->min_ns); bucket <= last; bucket++)
        if (histogram->buckets[bucket])
            histogram->buckets[bucket] = 0;
    histogram->count = histogram->sum_ns = histogram->min_ns = histogram->max_ns = 0;
}

struct distribution histogram_pack(const struct histogram *histogram, struct arena *arena)
{
    if (histogram->count == 0)
        return (struct distribution){0};
    struct distribution packed = {.count = histogram->count,
                                  .sum_ns = histogram->sum_ns,
                                  .min_ns = histogram->min_ns,
                                  .max_ns = histogram->max_ns};
    uint32_t first = histogram_bucket(packed.min_ns), last = histogram_bucket(packed.max_ns);
    size_t used = 0;
    for (uint32_t bucket = first; bucket <= last; bucket++)
        used += histogram->buckets[bucket] != 0;
    packed.bins = arena_allocate(arena, used, sizeof *packed.bins);
    for (uint32_t bucket = first; bucket <= last; bucket++)
        if (histogram->buckets[bucket])
            packed.bins[packed.bin_count++] = (struct bin){bucket, histogram->buckets[bucket]};
    return packed;
}

void histogram_add(struct histogram *into, const struct distribution *from)
{
    if (from->count == 0)
        return;
    totals_add(into, from->count, from->sum_ns, from->min_ns, from->max_ns);
    for (size_t i = 0; i < from->bin_count; i++)
        into->buckets[from->bins[i].bucket] += from->bins[i].count;
}

/* ceil(quantile * count), in integers: in doubles 0.07 * 100 is above 7, which is one too far. */
static uint64_t quantile_rank(double quantile, uint64_t count)
{
    const uint64_t whole = 1000000000;
    uint64_t parts = (uint64_t)llround(fmin(fmax(quantile, 0), 1) * (double)whole);
    return count / whole * parts + (count % whole * parts + whole - 1) / whole;
}

double distribution_quantile(const struct distribution *distribution, double quantile)
{
    if (distribution->count == 0)
        return NAN;
    uint64_t rank = quantile_rank(quantile, distribution->count), seen = 0;
    /* The last bin holds the maximum, even one that is beyond the histogram's range. */
    for (size_t i = 0; i + 1 < distribution->bin_count; i++) {
        seen += distribution->bins[i].count;
        if (seen >= rank)
            return (double)histogram_bucket_highest(distribution->bins[i].bucket);
    }
    return (double)distribution->max_ns;
}

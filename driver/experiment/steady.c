#include "driver/experiment/steady.h"

#include <stdlib.h>

#include "scenarios/base/memory.h"
#include "scenarios/base/units.h"

#define WATCH_MIN_NS (750 * NS_PER_MS)
#define NEAR 1.10
#define STILL_FALLING 1.03

enum {
    POINTS_MIN = 6
};

void curve_add(struct curve *curve, uint64_t length_ns, double latency_ns)
{
    uint64_t start_ns = curve->count ? curve->points[curve->count - 1].end_ns : 0;
    curve->points = memory_resize(curve->points, curve->count + 1, sizeof *curve->points);
    curve->points[curve->count++] = (struct curve_point){start_ns + length_ns, latency_ns};
}

void curve_free(struct curve *curve)
{
    free(curve->points);
    *curve = (struct curve){0};
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Other load on the machine only ever slows a slice, so the level is a low quantile. */
static double curve_level(const struct curve *curve, size_t from, size_t until)
{
    size_t count = until - from;
    double *values = memory_allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = curve->points[from + i].latency_ns;
    qsort(values, count, sizeof *values, compare_doubles);
    double level = values[count / 3];
    free(values);
    return level;
}

uint64_t curve_warmup_ns(const struct curve *curve)
{
    if (curve->count == 0)
        return 0;
    double last = curve_level(curve, curve->count * 2 / 3, curve->count);
    size_t window = curve->count / 10 + 1;
    size_t first = 0;
    while (first + window < curve->count && curve_level(curve, first, first + window) > last * NEAR)
        first++;
    return first == 0 ? 0 : curve->points[first + window / 2 - 1].end_ns;
}

bool curve_is_steady(const struct curve *curve)
{
    size_t count = curve->count;
    if (count < POINTS_MIN)
        return false;
    uint64_t watched_ns = curve->points[count - 1].end_ns;
    return watched_ns >= WATCH_MIN_NS && watched_ns >= 2 * curve_warmup_ns(curve) &&
           curve_level(curve, count / 3, count * 2 / 3) <=
               STILL_FALLING * curve_level(curve, count * 2 / 3, count);
}

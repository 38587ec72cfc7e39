#include "driver/experiment/steady.h"

#include <math.h>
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

/* The first point of the first stretch that is near this latency, or the count. */
static size_t curve_find(const struct curve *curve, double latency_ns)
{
    /* A tenth of the way so far: early on each slice counts, and later no single one does. */
    for (size_t first = 0, window = 1; first + window <= curve->count; window = ++first / 10 + 1)
        if (curve_level(curve, first, first + window) <= latency_ns * NEAR)
            return first + window / 2;
    return curve->count;
}

static uint64_t curve_start_ns(const struct curve *curve, size_t point)
{
    return point == 0 ? 0 : curve->points[point - 1].end_ns;
}

static size_t curve_first_warm(const struct curve *curve)
{
    return curve_find(curve, curve_level(curve, curve->count * 2 / 3, curve->count));
}

double curve_time_to_ns(const struct curve *curve, double latency_ns)
{
    size_t point = curve_find(curve, latency_ns);
    return point < curve->count ? (double)curve_start_ns(curve, point) : NAN;
}

uint64_t curve_warmup_ns(const struct curve *curve)
{
    return curve_start_ns(curve, curve_first_warm(curve));
}

bool curve_is_steady(const struct curve *curve)
{
    size_t count = curve->count;
    if (count < POINTS_MIN)
        return false;
    size_t warm = curve_first_warm(curve);
    size_t third = (count - warm) / 3;
    uint64_t watched_ns = curve_start_ns(curve, count);
    return third > 0 && watched_ns >= WATCH_MIN_NS + 2 * curve_start_ns(curve, warm) &&
           curve_level(curve, warm, warm + third) <=
               STILL_FALLING * curve_level(curve, count - third, count);
}

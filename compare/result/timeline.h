/* How a turn went over time, in bounded space: moments grow longer as the turn does. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "scenarios/base/units.h"

#define MOMENT_SHORTEST_NS (50 * NS_PER_MS)
enum {
    MOMENTS_MAX = 128
};

/* The requests that were due in one stretch of a sample's time. */
struct moment {
    uint64_t ok, failed;
    uint64_t latency_sum_ns, latency_max_ns; /* of the successes */
};

/* It holds no pointers, and a zeroed one is empty. */
struct timeline {
    unsigned doublings;
    struct moment moments[MOMENTS_MAX];
};

/* Joins neighbouring moments, which frees the later half. */
void timeline_double(struct timeline *timeline);

static inline struct moment *timeline_at(struct timeline *timeline, uint64_t time_ns)
{
    uint64_t shortest = time_ns / MOMENT_SHORTEST_NS;
    while (shortest >> timeline->doublings >= MOMENTS_MAX)
        timeline_double(timeline);
    return &timeline->moments[shortest >> timeline->doublings];
}

void timeline_merge(struct timeline *into, const struct timeline *from);

/* The moments up to the last that holds something. */
size_t timeline_length(const struct timeline *timeline);

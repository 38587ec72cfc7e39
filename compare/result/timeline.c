#include "compare/result/timeline.h"

static void moment_merge(struct moment *into, const struct moment *from)
{
    into->ok += from->ok;
    into->failed += from->failed;
    into->latency_sum_ns += from->latency_sum_ns;
    if (from->latency_max_ns > into->latency_max_ns)
        into->latency_max_ns = from->latency_max_ns;
}

void timeline_merge(struct timeline *into, const struct timeline *from)
{
    while (into->doublings < from->doublings)
        timeline_double(into);
    for (size_t i = 0; i < MOMENTS_MAX; i++)
        moment_merge(&into->moments[i >> (into->doublings - from->doublings)], &from->moments[i]);
}

void timeline_double(struct timeline *timeline)
{
    struct timeline doubled = {.doublings = timeline->doublings + 1};
    timeline_merge(&doubled, timeline);
    *timeline = doubled;
}

size_t timeline_length(const struct timeline *timeline)
{
    size_t length = MOMENTS_MAX;
    while (length > 0 &&
           timeline->moments[length - 1].ok + timeline->moments[length - 1].failed == 0)
        length--;
    return length;
}

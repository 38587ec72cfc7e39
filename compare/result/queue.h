/* The one rule for a queue that keeps growing. It reads the lowest latency in each quarter of a
 * span, which a single stall or slow reply does not raise. */
#pragma once

#include "compare/result/tally.h"

/* How much that floor rose from the first quarter to the last, if it rose from each to the next;
 * otherwise 0. A quarter without requests has a floor of 0. */
static inline uint64_t queue_growth_ns(const uint64_t floors_ns[QUARTERS])
{
    for (size_t i = 1; i < QUARTERS; i++)
        if (floors_ns[i - 1] == 0 || floors_ns[i] <= floors_ns[i - 1])
            return 0;
    return floors_ns[QUARTERS - 1] - floors_ns[0];
}

/* Running totals for a progress display. Workers add to them a few times a second, never once per
 * request, and any thread may read them. */
#pragma once

#include <stdatomic.h>

struct progress {
    atomic_uint_fast64_t ok, failed;
    atomic_uint_fast64_t latency_sum_ns; /* of both */
};

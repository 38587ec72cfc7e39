/* This machine: what it is, and who else is using it. */
#pragma once

#include "compare/result/result.h"

/* Nothing in it names the host or the user. Call before the thread is pinned. */
struct host host_describe(struct arena *arena);

/* Running totals over some CPUs, to the nearest clock tick, for taking differences; NaN when they
 * cannot be read. */
struct host_times {
    double total_ns, busy_ns, stolen_ns;
};

struct host_times host_read_times(const struct cpus *cpus);

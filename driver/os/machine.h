/* This machine: what it is, and who else is using it. */
#pragma once

#include "compare/result/result.h"

/* Nothing in it names the machine or the user. Call before the thread is pinned. */
struct host machine_describe(struct arena *arena);

/* Running totals over some CPUs, to the nearest clock tick, for taking differences; NaN when they
 * cannot be read. */
struct cpu_times {
    double total_ns, busy_ns, stolen_ns;
};

struct cpu_times machine_read_times(const struct cpus *cpus);

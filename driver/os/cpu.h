/* This machine's CPUs: what they are, and how their time is spent. */
#pragma once

#include "scenarios/base/memory.h"
#include "scenarios/cpus.h"

/* Each is NULL if it is not known. */
struct cpu_facts {
    const char *model;
    const char *governor;       /* of the clock rate */
    const char *virtualization; /* such as "container", or "none" */
};

struct cpu_facts cpu_describe(unsigned cpu, struct arena *arena);

/* Running totals over some CPUs, to the nearest clock tick, for taking differences; NaN when they
 * cannot be read. */
struct cpu_times {
    double total_ns, busy_ns, stolen_ns;
};

struct cpu_times cpu_read_times(const struct cpus *cpus);

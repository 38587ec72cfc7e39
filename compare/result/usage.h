/* What a server and its machine spent. Figures are doubles so that NaN can say "not known"; they
 * are whole numbers, and exact. */
#pragma once

#include <stddef.h>

/* What a counter gives for a phase, and for several phases together. */
enum counter_kind {
    COUNTER_TOTAL, /* only rises. A phase has its growth, unknown if it fell; phases add up */
    COUNTER_LEVEL, /* rises and falls. A phase has its change; phases add up */
    COUNTER_PEAK,  /* the highest so far. A phase has its last reading; of phases, the highest */
};

/* The server's counters. A row is a member of struct usage, which results store under that name;
 * its kind; and its key in the JSON summary, or NULL, with what it is divided by there. A meter
 * fills in those that it can read. Never rename or remove a row. */
#define USAGE_COUNTERS(ROW)                                                                        \
    ROW(cpu_ns, COUNTER_TOTAL, "cpu_us", 1e3) /* user plus system */                               \
    ROW(user_ns, COUNTER_TOTAL, "user_us", 1e3)                                                    \
    ROW(system_ns, COUNTER_TOTAL, "system_us", 1e3)                                                \
    ROW(minor_faults, COUNTER_TOTAL, "minor_faults", 1)                                            \
    ROW(major_faults, COUNTER_TOTAL, "major_faults", 1)                                            \
    ROW(voluntary_switches, COUNTER_TOTAL, "voluntary_switches", 1)                                \
    ROW(involuntary_switches, COUNTER_TOTAL, "involuntary_switches", 1)                            \
    ROW(memory_bytes, COUNTER_LEVEL, NULL, 1)    /* resident */                                    \
    ROW(memory_end_bytes, COUNTER_PEAK, NULL, 1) /* the same, as a phase ends; no meter sets it */ \
    ROW(memory_peak_bytes, COUNTER_PEAK, "memory_peak_bytes", 1)

/* The resolution of the kernel's CPU clocks. Only the time of exited children is coarser. */
#define USAGE_RESOLUTION_MIN_NS 1000.0

/* A reading of a server's counters, or the difference of two. */
struct usage {
#define USAGE_MEMBER(name, ...) double name;
    USAGE_COUNTERS(USAGE_MEMBER)
#undef USAGE_MEMBER
    double resolution_ns; /* how far `cpu_ns` may be off through the meter's rounding */
    /* Changes whenever a child exits, since only then does their rounding enter a difference. It
     * is not part of the server's use, and is not stored. */
    double exit_marker;
};

/* A row of USAGE_COUNTERS. */
struct counter {
    size_t offset;
    enum counter_kind kind;
    const char *summary_key;
    double summary_divisor;
};

/* The counters in order, from 0; NULL after the last. */
const struct counter *usage_counter(size_t index);
double usage_get(const struct usage *usage, const struct counter *counter);

/* All NaN. */
struct usage usage_unknown(void);

/* What was spent between two readings, with the resolution that holds for it. */
struct usage usage_difference(const struct usage *before, const struct usage *after);

/* Adds the difference of one more phase. */
void usage_add(struct usage *into, const struct usage *from);

/* Time on the CPUs that driver and servers are pinned to (all of them, if nothing is pinned). */
struct machine_time {
    double total_ns;
    double stolen_ns;  /* by the hypervisor */
    double foreign_ns; /* spent on processes other than abload and the servers */
};

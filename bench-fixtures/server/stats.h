/* The server's own account of what it did. It lives in memory that all its processes share. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#include "bench-fixtures/server/options.h"
#include "scenarios/base/text.h"

struct stats {
    _Atomic uint64_t requests, ok, errors, connections;
    _Atomic uint64_t exited_children_cpu_ns;
    _Atomic uint64_t first_request_cpu_ns, last_request_cpu_ns;
    _Atomic size_t process_count;
    clockid_t process_clocks[PROCESSES_MAX + 1];
};

/* Includes a process in the CPU time for as long as it is not reaped. Only the first process
 * may call this. */
void stats_add_process(struct stats *stats, pid_t pid);

/* User and system time of every thread, process and child so far. */
uint64_t stats_cpu_ns(const struct stats *stats);

/* Notes that the CPU time up to now went into serving requests. */
void stats_mark_serving(struct stats *stats);

/* Adds one line of JSON. The final one also has the CPU time from first to last request. */
void stats_format(const struct stats *stats, bool is_final, struct text *line);

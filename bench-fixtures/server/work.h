/* Ways to spend a known amount of CPU. */
#pragma once

#include <stdint.h>

/* A unit is a fixed run of dependent instructions, roughly a microsecond. It never looks at a
 * clock, so being preempted or paused does not make it cheaper. */
void work_run(double units);

/* The same, in a function that a profile can tell from that one. */
void work_run_slow_path(double units);

/* Runs the work in a forked child and waits for it. Returns the CPU time that the child used. */
uint64_t work_run_in_child(double units);

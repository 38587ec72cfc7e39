/* Samples the arms of one case for some stretches of time, and then names what it saw. */
#pragma once

#include "compare/result/result.h"
#include "driver/os/process.h"

struct profiler;

struct profiler *profiler_create(void);

/* Samples the processes, and all that they start, until profiler_end(). */
MUST_CHECK bool profiler_begin(struct profiler *profiler, size_t arm,
                               const struct processes *processes, const struct cpus *cpus,
                               uint64_t period_ns, struct error *error);
void profiler_end(struct profiler *profiler, size_t arm);

/* Each arm's stretches are its rounds. The files that the servers ran must still exist. */
void profiler_collect(const struct profiler *profiler, const struct identity *arms,
                      struct stack_counts *counts);

/* NULL is allowed. */
void profiler_destroy(struct profiler *profiler);

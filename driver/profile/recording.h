/* The samples of one stretch of time, still as addresses, and what it takes to name them later. */
#pragma once

#include "driver/os/perf.h"
#include "scenarios/base/memory.h"

struct recorded_stack {
    uint32_t samples;
    struct perf_stack stack; /* only as long as its `count` needs */
};

struct recorded_process {
    pid_t pid;
    pid_t own_pid; /* as it knows itself, which differs in a container */
    pid_t parent;  /* whose memory it began with, or 0 */
    struct perf_mapping *mappings;
    size_t mapping_count;
};

struct recording {
    struct perf_listener listener;
    struct arena arena;
    int root; /* the file system as the server sees it, which outlasts the server */
    struct recorded_stack **stacks;
    size_t stack_count;
    void *stack_index, *process_index;
    struct perf_session *session;
    struct periodic *reader;
};

/* There is at least one process. NULL on failure. */
struct recording *recording_begin(const struct processes *processes, const struct cpus *cpus,
                                  uint64_t period_ns, struct error *error);
void recording_end(struct recording *recording);

/* The mapping that holds the address, or NULL. `*own_pid` is that of its runtime's map. */
const struct perf_mapping *recording_locate(const struct recording *recording, pid_t pid,
                                            uint64_t address, pid_t *own_pid);

void recording_free(struct recording *recording);

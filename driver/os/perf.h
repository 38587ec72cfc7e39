/* Samples threads by their CPU time, with the kernel's perf events. */
#pragma once

#include "driver/os/process.h"
#include "scenarios/base/error.h"
#include "scenarios/cpus.h"

#define PERF_KERNEL_SYMBOLS "/proc/kallsyms"

enum {
    PERF_FRAMES_MAX = 128
};

/* Code addresses, the innermost first. So many of them, from the first, are the kernel's. */
struct perf_stack {
    pid_t pid;
    uint32_t count, kernel_count;
    uint64_t addresses[PERF_FRAMES_MAX];
};

/* Executable memory. `path` is empty, or starts with [ or //, where that is no file's. */
struct perf_mapping {
    pid_t pid;
    uint64_t start, length, offset;
    const char *path;
};

/* What these are given lasts only for the call. */
struct perf_listener {
    void (*on_sample)(struct perf_listener *listener, const struct perf_stack *stack);
    void (*on_mapping)(struct perf_listener *listener, const struct perf_mapping *mapping);
    void (*on_fork)(struct perf_listener *listener, pid_t child, pid_t parent);
    uint64_t lost;     /* samples that found the buffer full */
    bool hides_kernel; /* this user may sample only user space */
};

struct perf_session;

/* Samples all threads of the processes while they run on `cpus`, and all that they start. It first
 * tells the listener of the mappings that they have. NULL on failure. */
struct perf_session *perf_open(const struct processes *processes, const struct cpus *cpus,
                               uint64_t period_ns, struct perf_listener *listener,
                               struct error *error);

/* Tells the listener what has happened since. Call it every 10 ms or so, from one thread at a time.
 */
void perf_drain(struct perf_session *session);

/* NULL is allowed. */
void perf_close(struct perf_session *session);

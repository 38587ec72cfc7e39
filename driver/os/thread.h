/* What Linux can do for, and tell about, the calling thread. */
#pragma once

#include <stdint.h>

#include "scenarios/cpus.h"

struct thread_times {
    uint64_t wall_ns;
    uint64_t cpu_ns;
    uint64_t queued_ns; /* ready to run, without a CPU; 0 if the kernel does not say */
};

/* Pins the thread to one of `cpus`, unless there are none, and asks for exact timers. Returns a
 * descriptor for thread_read_times(), or -1; the caller closes it. */
int thread_prepare(const struct cpus *cpus, uint32_t position);

struct thread_times thread_read_times(int descriptor);

/* The time that the hypervisor has taken so far: the mean over the CPUs that the thread may use. */
struct thread_steal {
    uint64_t wall_ns; /* when it was read; 0 if the kernel does not say */
    uint64_t stolen_ns;
};

struct thread_steal thread_read_steal(void);

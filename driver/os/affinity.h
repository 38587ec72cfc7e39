/* The CPUs that a process or thread may run on. 0 stands for the calling thread. */
#pragma once

#include <sys/types.h>

#include "scenarios/cpus.h"

/* Adds them to `cpus`. */
bool affinity_add(pid_t pid, struct cpus *cpus);

/* Those of the calling thread; empty, with errno set, if the kernel does not say. */
struct cpus affinity_own(void);

bool affinity_set(pid_t pid, const struct cpus *cpus);

/* Gives `to` to each thread of a process that has exactly `from`. Returns whether any had. */
bool affinity_move_threads(pid_t pid, const struct cpus *from, const struct cpus *to);

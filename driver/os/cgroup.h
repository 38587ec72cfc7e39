/* Control groups, v1 and v2. They are only ever read. */
#pragma once

#include "driver/os/process.h"
#include "scenarios/base/memory.h"

struct cgroup {
    const char *cpu_folder, *memory_folder; /* the same in v2 */
};

/* From a folder, or a path below /sys/fs/cgroup. False if it counts no CPU time. */
bool cgroup_open(struct cgroup *cgroup, const char *name, struct arena *arena);

/* The cgroup of a process, if it holds that process's server and nothing else. */
bool cgroup_open_own(struct cgroup *cgroup, const struct process *process, struct arena *arena);

/* NaN if it is gone. */
double cgroup_read_cpu_ns(const struct cgroup *cgroup);

void cgroup_add_processes(const struct cgroup *cgroup, struct processes *list);

/* The CPUs' worth of time that this process is allowed; infinite without a quota. */
double cgroup_quota_cpus(void);

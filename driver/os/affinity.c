#include "driver/os/affinity.h"

#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool affinity_add(pid_t pid, struct cpus *cpus)
{
    cpu_set_t set;
    if (sched_getaffinity(pid, sizeof set, &set) != 0)
        return false;
    for (unsigned cpu = 0; cpu < CPUS_MAX; cpu++)
        if (CPU_ISSET(cpu, &set))
            cpus_add(cpus, cpu);
    return true;
}

struct cpus affinity_own(void)
{
    struct cpus cpus = {0};
    affinity_add(0, &cpus);
    return cpus;
}

bool affinity_set(pid_t pid, const struct cpus *cpus)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (unsigned cpu = 0; cpu < CPUS_MAX; cpu++)
        if (cpus_has(cpus, cpu))
            CPU_SET(cpu, &set);
    return sched_setaffinity(pid, sizeof set, &set) == 0;
}

bool affinity_move_threads(pid_t pid, const struct cpus *from, const struct cpus *to)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    if (!threads)
        return false;
    bool has_moved = false;
    for (const struct dirent *entry; (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        struct cpus own = {0};
        if (thread > 0 && affinity_add(thread, &own) && memcmp(&own, from, sizeof own) == 0)
            has_moved |= affinity_set(thread, to);
    }
    closedir(threads);
    return has_moved;
}

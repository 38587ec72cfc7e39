#include "driver/os/affinity.h"

#include <sched.h>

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

#include "driver/load/thread.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "driver/os/clock.h"

int thread_prepare(const struct cpus *cpus, uint32_t position)
{
    if (cpus_count(cpus) > 0) {
        cpu_set_t set;
        CPU_ZERO(&set);
        CPU_SET(cpus_nth(cpus, position), &set);
        sched_setaffinity(0, sizeof set, &set);
    }
    prctl(PR_SET_TIMERSLACK, 1UL);
    return open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
}

cpu_set_t thread_affinity(void)
{
    cpu_set_t affinity;
    CPU_ZERO(&affinity);
    sched_getaffinity(0, sizeof affinity, &affinity);
    return affinity;
}

void thread_restore(const cpu_set_t *affinity)
{
    sched_setaffinity(0, sizeof *affinity, affinity);
}

struct thread_times thread_read_times(int descriptor)
{
    struct thread_times times = {clock_now_ns(), clock_read_ns(CLOCK_THREAD_CPUTIME_ID), 0};
    char line[96] = "";
    if (descriptor >= 0 && pread(descriptor, line, sizeof line - 1, 0) > 0) {
        const char *second_field = strchr(line, ' ');
        times.queued_ns = second_field ? strtoull(second_field, NULL, 10) : 0;
    }
    return times;
}

struct thread_steal thread_read_steal(void)
{
    FILE *file = fopen("/proc/stat", "re");
    if (!file)
        return (struct thread_steal){0};
    cpu_set_t own = thread_affinity();
    uint64_t ticks = 0, cpus = 0;
    char line[512];
    while (fgets(line, sizeof line, file) && strncmp(line, "cpu", 3) == 0) {
        unsigned cpu;
        unsigned long long stolen;
        if (line[3] != ' ' &&
            sscanf(line, "cpu%u %*u %*u %*u %*u %*u %*u %*u %llu", &cpu, &stolen) == 2 &&
            CPU_ISSET(cpu, &own)) {
            ticks += stolen;
            cpus++;
        }
    }
    fclose(file);
    uint64_t tick_ns = NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
    return cpus ? (struct thread_steal){clock_now_ns(), ticks * tick_ns / cpus}
                : (struct thread_steal){0};
}

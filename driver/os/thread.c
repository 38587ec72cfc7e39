#include "driver/os/thread.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "driver/os/affinity.h"
#include "driver/os/clock.h"
#include "driver/os/cpu.h"

int thread_prepare(const struct cpus *cpus, uint32_t position)
{
    if (cpus_count(cpus) > 0) {
        struct cpus one = {0};
        cpus_add(&one, cpus_nth(cpus, position));
        affinity_set(0, &one);
    }
    prctl(PR_SET_TIMERSLACK, 1UL);
    return open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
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
    struct cpus own = affinity_own();
    double stolen_ns = cpu_read_times(&own).stolen_ns;
    if (isnan(stolen_ns))
        return (struct thread_steal){0};
    return (struct thread_steal){clock_now_ns(), (uint64_t)(stolen_ns / cpus_count(&own))};
}

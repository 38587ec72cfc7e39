#include "driver/os/cpu.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/os/clock.h"
#include "driver/os/procfs.h"

/* The first columns of a CPU's line in /proc/stat. Guest time is part of user time. */
enum {
    TIME_USER,
    TIME_NICE,
    TIME_SYSTEM,
    TIME_IDLE,
    TIME_IO_WAIT,
    TIME_INTERRUPT,
    TIME_SOFT_INTERRUPT,
    TIME_STOLEN,
    TIME_COUNT
};

static const char *line_copy(const char *line, struct arena *arena)
{
    size_t length = line ? strcspn(line, "\n") : 0;
    return length > 0 ? arena_copy(arena, line, length) : NULL;
}

static const char *virtualization_find(const struct text *cpuinfo, struct arena *arena)
{
    const char *flags = line_copy(procfs_field(cpuinfo, "flags"), arena);
    bool is_guest =
        (flags && strstr(flags, " hypervisor")) || access("/sys/hypervisor/type", F_OK) == 0;
    bool is_contained = access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0;
    if (is_contained)
        return is_guest ? "container in a virtual machine" : "container";
    if (is_guest)
        return "virtual machine";
    /* Only x86 lists these flags; elsewhere a missing "hypervisor" proves nothing. */
    return flags ? "none" : NULL;
}

struct cpu_facts cpu_describe(unsigned cpu, struct arena *arena)
{
    struct text contents = {0};
    procfs_read(&contents, "/proc/cpuinfo");
    struct cpu_facts facts = {.model = line_copy(procfs_field(&contents, "model name"), arena),
                              .virtualization = virtualization_find(&contents, arena)};
    procfs_read(&contents, "/sys/devices/system/cpu/cpu%u/cpufreq/scaling_governor", cpu);
    facts.governor = line_copy(text_string(&contents), arena);
    text_free(&contents);
    return facts;
}

/* The kernel times idleness exactly, but busy time only by sampling at its ticks, which a paced
 * load can fall in step with. So busy time is whatever is left. */
static void times_add(struct cpu_times *times, const char *columns, double now_ns)
{
    times->total_ns += now_ns;
    times->busy_ns += now_ns;
    for (int column = 0; column < TIME_COUNT; column++) {
        char *end;
        double time_ns = strtod(columns, &end) * procfs_tick_ns();
        columns = end;
        if (column == TIME_STOLEN)
            times->stolen_ns += time_ns;
        if (column == TIME_STOLEN || column == TIME_IDLE || column == TIME_IO_WAIT)
            times->busy_ns -= time_ns;
    }
}

struct cpu_times cpu_read_times(const struct cpus *cpus)
{
    struct text contents = {0};
    procfs_read(&contents, "/proc/stat");
    double now_ns = (double)clock_now_ns();
    struct cpu_times times = {0};
    bool is_known = cpus_count(cpus) > 0;
    for (unsigned cpu = 0; cpu < CPUS_MAX && is_known; cpu++) {
        if (!cpus_has(cpus, cpu))
            continue;
        char key[16];
        snprintf(key, sizeof key, "cpu%u", cpu);
        const char *columns = procfs_field(&contents, key);
        is_known = columns != NULL;
        if (is_known)
            times_add(&times, columns, now_ns);
    }
    text_free(&contents);
    return is_known ? times : (struct cpu_times){NAN, NAN, NAN};
}

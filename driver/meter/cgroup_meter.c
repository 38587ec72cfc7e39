#include "driver/meter/cgroup_meter.h"

#include <math.h>
#include <stdlib.h>

#include "driver/os/cgroup.h"
#include "driver/os/procfs.h"
#include "scenarios/base/units.h"

struct cgroup_meter {
    struct arena arena;
    struct cgroup cgroup;
};

static void cgroup_meter_close(void *state)
{
    struct cgroup_meter *meter = state;
    arena_free(&meter->arena);
    free(meter);
}

static void *cgroup_meter_open(const struct meter_subject *subject, const struct process *named,
                               struct error *why)
{
    const struct arm *arm = subject->arm;
    struct cgroup_meter *meter = memory_allocate(1, sizeof *meter);
    if (arm->cgroup) {
        if (cgroup_open(&meter->cgroup, arm->cgroup, &meter->arena))
            return meter;
        error_set(why, "`cgroup` must be a folder with a readable cpu.stat (v2) or "
                       "cpuacct.usage (v1)");
    } else if (named && !arm->pid && cgroup_open_own(&meter->cgroup, named, &meter->arena)) {
        return meter;
    }
    cgroup_meter_close(meter);
    return NULL;
}

static double known_or(double number, double fallback)
{
    return isnan(number) ? fallback : number;
}

static double time_read_ns(const char *folder, const char *v2_key, const char *v1_key)
{
    return known_or(procfs_read_number(folder, "cpu.stat", v2_key) * NS_PER_US,
                    procfs_read_number(folder, "cpuacct.stat", v1_key) * procfs_tick_ns());
}

static double statistic_read(const struct text *statistics, const char *v2_key, const char *v1_key)
{
    return known_or(procfs_number(statistics, v1_key), procfs_number(statistics, v2_key));
}

static void memory_read(const char *folder, struct usage *usage)
{
    struct text statistics = {0};
    procfs_read(&statistics, "%s/memory.stat", folder);
    usage->major_faults = statistic_read(&statistics, "pgmajfault", "total_pgmajfault");
    usage->minor_faults =
        statistic_read(&statistics, "pgfault", "total_pgfault") - usage->major_faults;
    /* The cgroup's own total includes the page cache, which grows with every line of log. Mapped
     * files are billed to whichever cgroup touched them first, so only shared memory counts. */
    double shared_bytes = known_or(statistic_read(&statistics, "shmem", "total_shmem"), 0);
    double mapped_bytes = statistic_read(&statistics, "file_mapped", "total_mapped_file");
    double resident_bytes =
        statistic_read(&statistics, "anon", "total_rss") + fmin(shared_bytes, mapped_bytes);
    double total_bytes = known_or(procfs_read_number(folder, "memory.current", NULL),
                                  procfs_read_number(folder, "memory.usage_in_bytes", NULL));
    usage->memory_bytes = known_or(resident_bytes, total_bytes);
    text_free(&statistics);
}

static struct usage cgroup_meter_read(void *state)
{
    const struct cgroup *cgroup = &((struct cgroup_meter *)state)->cgroup;
    struct usage usage = usage_unknown();
    usage.cpu_ns = cgroup_read_cpu_ns(cgroup);
    if (isnan(usage.cpu_ns))
        return usage;
    usage.resolution_ns = NS_PER_US;
    usage.user_ns = time_read_ns(cgroup->cpu_folder, "user_usec", "user");
    usage.system_ns = time_read_ns(cgroup->cpu_folder, "system_usec", "system");
    memory_read(cgroup->memory_folder, &usage);
    return usage;
}

static double cgroup_meter_read_cpu_ns(void *state)
{
    const struct cgroup_meter *meter = state;
    return cgroup_read_cpu_ns(&meter->cgroup);
}

static void cgroup_meter_list(const void *state, struct processes *list)
{
    const struct cgroup_meter *meter = state;
    cgroup_add_processes(&meter->cgroup, list);
}

const struct meter_source CGROUP_METER = {
    .name = "cgroup",
    .is_local = true,
    .open = cgroup_meter_open,
    .close = cgroup_meter_close,
    .read = cgroup_meter_read,
    .read_cpu_ns = cgroup_meter_read_cpu_ns,
    .list_processes = cgroup_meter_list,
};

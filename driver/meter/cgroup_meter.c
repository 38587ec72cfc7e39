#include "driver/meter/cgroup_meter.h"

#include <stdlib.h>

#include "driver/os/cgroup.h"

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

static struct usage cgroup_meter_read(void *state)
{
    const struct cgroup_meter *meter = state;
    return cgroup_read(&meter->cgroup);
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

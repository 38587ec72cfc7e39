#include "driver/meter/tree_meter.h"

#include <math.h>
#include <stdlib.h>

#include "driver/meter/discovery.h"
#include "driver/meter/tree_clock.h"
#include "driver/os/procfs.h"
#include "scenarios/base/units.h"

/* A server that has forked no short-lived child in this many looks under load is taken not to. */
enum {
    BUSY_SAMPLES_MAX = 64
};

struct tree_meter {
    struct tree tree;
    struct meter_history *history;
    struct tree_clock clock;
    struct tree_clock sampled_clock; /* the sampling thread's own */
    uint64_t samples, busy_samples;
    double sampled_cpu_ns;
};

static void tree_meter_close(void *state)
{
    struct tree_meter *meter = state;
    processes_free(&meter->tree.roots);
    processes_free(&meter->clock.seen);
    processes_free(&meter->sampled_clock.seen);
    free(meter);
}

static void *tree_meter_open(const struct meter_subject *subject, const struct process *named,
                             struct error *why)
{
    struct tree_meter *meter = memory_allocate(1, sizeof *meter);
    meter->history = subject->history;
    meter->clock.tree = meter->sampled_clock.tree = &meter->tree;
    if (named)
        processes_add(&meter->tree.roots, named);
    if (named || discovery_find_tree(subject, &meter->tree, why))
        return meter;
    tree_meter_close(meter);
    return NULL;
}

static void use_add(struct process_use *total, const struct process_use *use)
{
    total->user_ticks += use->user_ticks;
    total->system_ticks += use->system_ticks;
    total->minor_faults += use->minor_faults;
    total->major_faults += use->major_faults;
}

static struct usage tree_meter_read(void *state)
{
    struct tree_meter *meter = state;
    struct usage usage = usage_unknown();
    usage.cpu_ns = tree_clock_snapshot_ns(&meter->clock);
    if (isnan(usage.cpu_ns))
        return usage;
    usage.resolution_ns = USAGE_RESOLUTION_MIN_NS;
    struct process_use total = {0}, reaped = {0};
    struct switches switches = {0};
    struct resident_memory memory = {0};
    for (size_t i = 0; i < meter->clock.seen.count; i++) {
        const struct process *process = &meter->clock.seen.items[i];
        use_add(&reaped, &process->reaped);
        /* The time of its reaped children is rounded to a tick. */
        if (process->reaped.minor_faults > 0)
            usage.resolution_ns += procfs_tick_ns();
        if (process->pid == meter->tree.keeper)
            continue;
        use_add(&total, &process->own);
        process_add_switches(process->pid, &switches);
        process_add_memory(process->pid, &memory);
    }
    use_add(&total, &reaped);
    /* A child may exit without adding a whole tick, but never without a page fault. */
    usage.exit_marker = (double)(reaped.user_ticks + reaped.system_ticks + reaped.minor_faults);
    usage.user_ns = (double)total.user_ticks * procfs_tick_ns();
    usage.system_ns = (double)total.system_ticks * procfs_tick_ns();
    usage.minor_faults = (double)total.minor_faults;
    usage.major_faults = (double)total.major_faults;
    usage.voluntary_switches = switches.voluntary;
    usage.involuntary_switches = switches.involuntary;
    usage.memory_bytes = memory.bytes;
    usage.memory_peak_bytes = memory.peak_bytes;
    return usage;
}

static double tree_meter_read_cpu_ns(void *state)
{
    struct tree_meter *meter = state;
    return tree_clock_read_ns(&meter->clock);
}

static void tree_meter_list(const void *state, struct processes *list)
{
    const struct tree_meter *meter = state;
    tree_list_server(&meter->tree, list);
}

/* If no process is left, the server has crashed, which is not a fault of the meter. */
static void lost_time_note(struct tree_meter *meter, const struct tree_clock *clock)
{
    if (clock->has_lost_time && clock->seen.count > (meter->tree.keeper ? 1 : 0))
        error_set(&meter->history->fault,
                  "a process of the server ended and its CPU time was added to no other's, as when "
                  "the parent ignores SIGCHLD or sets SA_NOCLDWAIT: set `cgroup`");
}

/* Finds lost time in children that live too briefly to show in a reading before or after the load.
 */
static uint64_t tree_meter_sample(void *state)
{
    struct tree_meter *meter = state;
    double cpu_ns = tree_clock_read_ns(&meter->sampled_clock);
    meter->busy_samples += cpu_ns > meter->sampled_cpu_ns;
    meter->sampled_cpu_ns = cpu_ns;
    lost_time_note(meter, &meter->sampled_clock);
    if (meter->sampled_clock.has_lost_time || meter->busy_samples >= BUSY_SAMPLES_MAX)
        return 0;
    /* A growing interval costs less and less, and cannot fall in step with the slices. */
    return NS_PER_MS * (1 + ++meter->samples / 8);
}

static bool tree_meter_end_phase(void *state, double cpu_ns, struct error *why)
{
    (void)cpu_ns;
    (void)why;
    struct tree_meter *meter = state;
    lost_time_note(meter, &meter->clock);
    return true;
}

const struct meter_source TREE_METER = {
    .name = "process_tree",
    .is_local = true,
    .open = tree_meter_open,
    .close = tree_meter_close,
    .read = tree_meter_read,
    .read_cpu_ns = tree_meter_read_cpu_ns,
    .list_processes = tree_meter_list,
    .sample = tree_meter_sample,
    .end_phase = tree_meter_end_phase,
};

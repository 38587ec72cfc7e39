#include "driver/server/tree_meter.h"

#include <math.h>
#include <string.h>

#include "driver/os/procfs.h"
#include "scenarios/base/units.h"

#define LOOK_INTERVAL_MIN_NS NS_PER_MS

enum {
    SNAPSHOT_ATTEMPTS_MAX = 200
};

void tree_meter_free(struct tree_meter *meter)
{
    processes_free(&meter->roots);
    processes_free(&meter->seen);
}

static void tree_list(const struct tree_meter *meter, struct processes *tree)
{
    tree->count = 0;
    for (size_t i = 0; i < meter->roots.count; i++) {
        const struct process *root = &meter->roots.items[i];
        struct process now;
        if (process_read(&now, root->pid) && now.start_ticks == root->start_ticks)
            processes_add(tree, &now);
    }
    processes_add_descendants(tree);
}

void tree_meter_list(const struct tree_meter *meter, struct processes *members)
{
    if (meter->keeper)
        processes_below(members, meter->keeper);
    else
        tree_list(meter, members);
}

static double reaped_cpu_ns(const struct process *process)
{
    return (double)(process->reaped.user_ticks + process->reaped.system_ticks) * procfs_tick_ns();
}

static double tree_cpu_ns(const struct processes *tree, pid_t keeper)
{
    double cpu_ns = 0;
    size_t members = 0;
    for (size_t i = 0; i < tree->count; i++) {
        const struct process *process = &tree->items[i];
        cpu_ns += reaped_cpu_ns(process);
        if (process->pid != keeper) {
            cpu_ns += process_cpu_ns(process->pid);
            members++;
        }
    }
    return members > 0 ? cpu_ns : NAN;
}

static bool trees_agree(const struct processes *first, const struct processes *second)
{
    if (first->count != second->count)
        return false;
    for (size_t i = 0; i < first->count; i++) {
        const struct process *a = &first->items[i], *b = &second->items[i];
        if (a->pid != b->pid || b->state == 'X' ||
            memcmp(&a->reaped, &b->reaped, sizeof a->reaped) != 0)
            return false;
    }
    return true;
}

static uint64_t process_faults(const struct process *process)
{
    return process->own.minor_faults + process->reaped.minor_faults;
}

/* A process takes its time with it if it leaves the tree, or if its parent discards it or is not
 * metered. /proc does not show that a parent has set SA_NOCLDWAIT, but page faults are passed on
 * together with the time, and are counted exactly. */
static bool tree_lost_time(const struct processes *before, const struct processes *after)
{
    uint64_t owed_faults = 0, reaped_faults = 0;
    for (size_t i = 0; i < after->count; i++)
        reaped_faults += after->items[i].reaped.minor_faults;
    for (size_t i = 0; i < before->count; i++) {
        const struct process *process = &before->items[i];
        if (processes_find(after, process->pid)) {
            owed_faults += process->reaped.minor_faults;
            continue;
        }
        struct process now;
        if (process_read(&now, process->pid) && now.start_ticks == process->start_ticks) {
            /* The kernel's list of children can skip one while another exits. */
            if (!processes_find(after, now.parent) && now.state != 'X')
                return true;
            continue;
        }
        const struct process *parent = processes_find(before, process->parent);
        if (!parent || parent->discards_children)
            return true;
        owed_faults += process_faults(process);
    }
    return reaped_faults < owed_faults;
}

/* A child that is reaped while the tree is read would be counted twice or not at all. So the
 * clocks count only when the lists made before and after reading them agree. */
static double snapshot_take(struct tree_meter *meter)
{
    struct processes before = {0}, after = {0};
    double cpu_ns = NAN;
    bool agree = false;
    tree_list(meter, &after);
    for (int attempt = 0; attempt < SNAPSHOT_ATTEMPTS_MAX && !agree; attempt++) {
        struct processes spare = before;
        before = after;
        after = spare;
        cpu_ns = tree_cpu_ns(&before, meter->keeper);
        tree_list(meter, &after);
        agree = trees_agree(&before, &after);
    }
    meter->has_lost_time = meter->has_lost_time || (agree && tree_lost_time(&meter->seen, &after));
    processes_free(&before);
    if (!agree) {
        processes_free(&after);
        meter->forks = (struct fork_detector){0};
        return NAN;
    }
    processes_free(&meter->seen);
    meter->seen = after;
    return meter->has_lost_time ? NAN : cpu_ns;
}

double tree_meter_read_cpu_ns(struct tree_meter *meter)
{
    if (meter->has_lost_time)
        return NAN;
    /* While nobody is born and every clock can still be read, the last snapshot holds. */
    double cpu_ns = NAN;
    if (!fork_detector_poll(&meter->forks))
        cpu_ns = tree_cpu_ns(&meter->seen, meter->keeper);
    return isnan(cpu_ns) ? snapshot_take(meter) : cpu_ns;
}

uint64_t tree_meter_look(void *context)
{
    struct tree_meter *meter = context;
    tree_meter_read_cpu_ns(meter);
    /* Ever more rarely, and out of step with the slices. */
    return meter->has_lost_time ? 0 : LOOK_INTERVAL_MIN_NS * (1 + ++meter->looks / 8);
}

static void usage_add_use(struct usage *usage, const struct process_use *use)
{
    usage->user_ns += (double)use->user_ticks * procfs_tick_ns();
    usage->system_ns += (double)use->system_ticks * procfs_tick_ns();
    usage->minor_faults += (double)use->minor_faults;
    usage->major_faults += (double)use->major_faults;
}

static void usage_add_reaped(struct usage *usage, const struct process *process)
{
    usage_add_use(usage, &process->reaped);
    /* A child may exit without adding a whole tick, but never without a page fault. */
    usage->exit_marker += reaped_cpu_ns(process) + (double)process->reaped.minor_faults;
    if (process->reaped.minor_faults > 0)
        usage->resolution_ns += procfs_tick_ns();
}

struct usage tree_meter_read(struct tree_meter *meter)
{
    struct usage usage = {.cpu_ns = snapshot_take(meter), .resolution_ns = USAGE_RESOLUTION_MIN_NS};
    if (isnan(usage.cpu_ns))
        return usage_unknown();
    struct switches switches = {0};
    struct resident_memory memory = {0};
    for (size_t i = 0; i < meter->seen.count; i++) {
        const struct process *process = &meter->seen.items[i];
        usage_add_reaped(&usage, process);
        if (process->pid == meter->keeper)
            continue;
        usage_add_use(&usage, &process->own);
        process_add_switches(process->pid, &switches);
        process_add_memory(process->pid, &memory);
    }
    usage.voluntary_switches = switches.voluntary;
    usage.involuntary_switches = switches.involuntary;
    usage.memory_bytes = memory.bytes;
    usage.memory_peak_bytes = memory.peak_bytes;
    return usage;
}

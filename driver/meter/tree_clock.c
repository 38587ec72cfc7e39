#include "driver/meter/tree_clock.h"

#include <math.h>
#include <string.h>

#include "driver/os/procfs.h"

enum {
    SNAPSHOT_ATTEMPTS_MAX = 200
};

static void tree_list(const struct tree *tree, struct processes *list)
{
    list->count = 0;
    for (size_t i = 0; i < tree->roots.count; i++) {
        const struct process *root = &tree->roots.items[i];
        struct process now;
        if (process_read(&now, root->pid) && now.start_ticks == root->start_ticks)
            processes_add(list, &now);
    }
    processes_add_descendants(list);
}

void tree_list_server(const struct tree *tree, struct processes *list)
{
    if (tree->keeper)
        processes_below(list, tree->keeper);
    else
        tree_list(tree, list);
}

static double reaped_cpu_ns(const struct process *process)
{
    return (double)(process->reaped.user_ticks + process->reaped.system_ticks) * procfs_tick_ns();
}

static double tree_cpu_ns(const struct processes *tree, pid_t keeper)
{
    double cpu_ns = 0;
    size_t living = 0;
    for (size_t i = 0; i < tree->count; i++) {
        const struct process *process = &tree->items[i];
        cpu_ns += reaped_cpu_ns(process);
        if (process->pid != keeper) {
            cpu_ns += process_cpu_ns(process->pid);
            living++;
        }
    }
    return living > 0 ? cpu_ns : NAN;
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
    uint64_t expected_faults = 0, reaped_faults = 0;
    for (size_t i = 0; i < after->count; i++)
        reaped_faults += after->items[i].reaped.minor_faults;
    for (size_t i = 0; i < before->count; i++) {
        const struct process *process = &before->items[i];
        if (processes_find(after, process->pid)) {
            expected_faults += process->reaped.minor_faults;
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
        expected_faults += process_faults(process);
    }
    return reaped_faults < expected_faults;
}

/* A child that is reaped while the tree is read would be counted twice or not at all. So the
 * clocks count only when the lists made before and after reading them agree. */
double tree_clock_snapshot_ns(struct tree_clock *clock)
{
    struct processes before = {0}, after = {0};
    double cpu_ns = NAN;
    bool agree = false;
    tree_list(clock->tree, &after);
    for (int attempt = 0; attempt < SNAPSHOT_ATTEMPTS_MAX && !agree; attempt++) {
        struct processes spare = before;
        before = after;
        after = spare;
        cpu_ns = tree_cpu_ns(&before, clock->tree->keeper);
        tree_list(clock->tree, &after);
        agree = trees_agree(&before, &after);
    }
    clock->has_lost_time = clock->has_lost_time || (agree && tree_lost_time(&clock->seen, &after));
    processes_free(&before);
    if (!agree) {
        processes_free(&after);
        clock->forks = (struct fork_detector){0};
        return NAN;
    }
    processes_free(&clock->seen);
    clock->seen = after;
    return clock->has_lost_time ? NAN : cpu_ns;
}

double tree_clock_read_ns(struct tree_clock *clock)
{
    if (clock->has_lost_time)
        return NAN;
    /* While no process is created and every CPU clock can still be read, the last snapshot holds.
     */
    double cpu_ns = NAN;
    if (!fork_detector_poll(&clock->forks))
        cpu_ns = tree_cpu_ns(&clock->seen, clock->tree->keeper);
    return isnan(cpu_ns) ? tree_clock_snapshot_ns(clock) : cpu_ns;
}

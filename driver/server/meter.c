#include "driver/server/meter.h"

#include <math.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

#include "driver/os/affinity.h"
#include "driver/os/cgroup.h"
#include "driver/os/deadline.h"
#include "driver/os/periodic.h"
#include "driver/server/discovery.h"
#include "driver/server/identity.h"
#include "driver/server/page_meter.h"
#include "driver/server/tree_meter.h"
#include "scenarios/base/units.h"

enum source {
    SOURCE_TREE,
    SOURCE_CGROUP,
    SOURCE_PROMETHEUS
};

struct meter {
    struct arena arena;
    enum source source;
    struct tree_meter tree;
    struct cgroup cgroup;
    struct page_meter *page;
    struct periodic *watch;
    struct tree_meter watched_tree; /* the watch's own */
    struct habits *habits, own_habits;
    struct arm_habits *arm_habits;
    struct meter_mark mark;
    struct processes named;          /* what `pid` or `pid_command` names, if either does */
    struct sockaddr_storage address; /* or zeroed */
    pid_t serving;                   /* or 0 */
    double memory_peak_bytes;
    double earlier_peak_bytes; /* of a server that was already running; else 0 */
};

/* Shared pages make a tree's high-water mark waver a little between readings. */
#define PEAK_WAVER 1.02
/* A server that uses less than this much CPU in this time, before any load, can come to rest. */
#define UNLOADED_CPU_MAX_NS (2.0 * NS_PER_MS)
#define UNLOADED_LOOK_NS (100 * NS_PER_MS)
#define UNLOADED_LOOKS_MAX 10

static bool named_open(struct meter *meter, const struct meter_subject *subject, struct error *why)
{
    struct process process;
    if (!discovery_find_named(subject, &process, why))
        return false;
    processes_add(&meter->named, &process);
    if (!subject->arm->pid && cgroup_open_own(&meter->cgroup, &process, &meter->arena))
        meter->source = SOURCE_CGROUP;
    else
        processes_add(&meter->tree.roots, &process);
    return true;
}

static bool source_open(struct meter *meter, const struct meter_subject *subject, struct error *why)
{
    const struct arm *arm = subject->arm;
    if (arm->cgroup) {
        meter->source = SOURCE_CGROUP;
        return cgroup_open(&meter->cgroup, arm->cgroup, &meter->arena) ||
               error_set(why, "`cgroup` must be a folder with a readable cpu.stat (v2) or "
                              "cpuacct.usage (v1)");
    }
    if (arm->pid || arm->pid_command)
        return named_open(meter, subject, why);
    if (!arm->metrics_url)
        return discovery_find_tree(subject, &meter->tree, why);
    meter->source = SOURCE_PROMETHEUS;
    meter->page = page_meter_open(subject, meter->arm_habits, why);
    return meter->page != NULL;
}

static struct processes members_list(const struct meter *meter)
{
    struct processes members = {0};
    if (meter->source == SOURCE_TREE)
        tree_meter_list(&meter->tree, &members);
    if (meter->source == SOURCE_CGROUP)
        cgroup_add_processes(&meter->cgroup, &members);
    return members;
}

static void watch_begin(struct meter *meter)
{
    if (meter->source == SOURCE_PROMETHEUS) {
        meter->watch = periodic_start(page_meter_look, meter->page, 1);
    } else if (meter->source == SOURCE_TREE) {
        meter->watched_tree.keeper = meter->tree.keeper;
        for (size_t i = 0; i < meter->tree.roots.count; i++)
            processes_add(&meter->watched_tree.roots, &meter->tree.roots.items[i]);
        meter->watch = periodic_start(tree_meter_look, &meter->watched_tree, 1);
    }
}

/* Only now, before any load, can a server that is always busy be told from one that is behind. */
static bool rests_unloaded(struct meter *meter)
{
    bool rests = false;
    /* It may still be starting. */
    for (int looks = 0; looks < UNLOADED_LOOKS_MAX && !rests; looks++) {
        double before_ns = meter_read_cpu_ns(meter);
        deadline_wait(-1, 0, deadline_after(UNLOADED_LOOK_NS));
        rests = !meter_has_runnable_thread(meter) &&
                !(meter_read_cpu_ns(meter) - before_ns > UNLOADED_CPU_MAX_NS);
    }
    return rests;
}

static size_t address_size(const struct sockaddr *address)
{
    if (address->sa_family == AF_UNIX)
        return sizeof(struct sockaddr_un);
    return address->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6)
                                          : sizeof(struct sockaddr_in);
}

struct meter *meter_open(const struct meter_subject *subject, struct error *why)
{
    struct meter *meter = memory_allocate(1, sizeof *meter);
    meter->memory_peak_bytes = NAN;
    meter->habits = subject->habits ? subject->habits : &meter->own_habits;
    meter->arm_habits = &meter->habits->arms[subject->arm_index];
    if (subject->address)
        memcpy(&meter->address, subject->address, address_size(subject->address));
    if (!source_open(meter, subject, why)) {
        meter_close(meter);
        return NULL;
    }
    struct processes members = members_list(meter);
    if (members.count > 0)
        meter->serving = discovery_find_serving(&members, subject->address);
    processes_free(&members);
    if (meter->source == SOURCE_TREE && !subject->keeper)
        meter->earlier_peak_bytes = tree_meter_read(&meter->tree).memory_peak_bytes;
    struct arm_habits *habits = meter->arm_habits;
    if (subject->round == 0 && !habits->was_watched && meter_is_local(meter))
        habits->comes_to_rest = rests_unloaded(meter);
    meter->mark = (struct meter_mark){deadline_after(0), meter_read_cpu_ns(meter), false};
    if (!habits->was_watched)
        watch_begin(meter);
    return meter;
}

void meter_close(struct meter *meter)
{
    if (!meter)
        return;
    meter_end_watch(meter);
    page_meter_close(meter->page);
    processes_free(&meter->named);
    tree_meter_free(&meter->watched_tree);
    tree_meter_free(&meter->tree);
    arena_free(&meter->arena);
    free(meter);
}

const char *meter_source(const struct meter *meter)
{
    static const char *const NAMES[] = {"process_tree", "cgroup", "prometheus"};
    return meter ? NAMES[meter->source] : NULL;
}

pid_t meter_serving(const struct meter *meter)
{
    return meter ? meter->serving : 0;
}

static struct usage source_read(struct meter *meter)
{
    if (meter->source == SOURCE_TREE)
        return tree_meter_read(&meter->tree);
    if (meter->source == SOURCE_CGROUP)
        return cgroup_read(&meter->cgroup);
    return page_meter_read(meter->page);
}

struct usage meter_read(struct meter *meter)
{
    if (!meter)
        return usage_unknown();
    struct usage usage = source_read(meter);
    /* A mark that has not risen since was set by some other load. */
    if (usage.memory_peak_bytes <= PEAK_WAVER * meter->earlier_peak_bytes)
        usage.memory_peak_bytes = usage.memory_bytes;
    if (!isnan(usage.memory_bytes)) {
        meter->memory_peak_bytes =
            fmax(meter->memory_peak_bytes, fmax(usage.memory_peak_bytes, usage.memory_bytes));
        usage.memory_peak_bytes = meter->memory_peak_bytes;
    }
    return usage;
}

double meter_read_cpu_ns(struct meter *meter)
{
    if (meter && meter->source == SOURCE_TREE)
        return tree_meter_read_cpu_ns(&meter->tree);
    if (meter && meter->source == SOURCE_CGROUP)
        return cgroup_read_cpu_ns(&meter->cgroup);
    return meter_read(meter).cpu_ns;
}

bool meter_is_local(const struct meter *meter)
{
    return meter->source != SOURCE_PROMETHEUS;
}

double meter_step_ns(struct meter *meter)
{
    return meter->page ? page_meter_step_ns(meter->page) : 0;
}

bool meter_has_runnable_thread(const struct meter *meter)
{
    struct processes members = members_list(meter);
    bool is_runnable = false;
    for (size_t i = 0; i < members.count && !is_runnable; i++)
        is_runnable = process_has_runnable_thread(members.items[i].pid);
    processes_free(&members);
    return is_runnable;
}

struct habits *meter_habits(const struct meter *meter)
{
    return meter->habits;
}

struct arm_habits *meter_arm_habits(const struct meter *meter)
{
    return meter->arm_habits;
}

/* A server that is gone has not lost its time: that is a crash, and is told elsewhere. */
static void lost_time_note(struct meter *meter, const struct tree_meter *tree)
{
    if (tree->has_lost_time && tree->seen.count > (tree->keeper ? 1 : 0))
        error_set(&meter->arm_habits->fault,
                  "a process of the server ended and its CPU time was added to no other's, as when "
                  "the parent ignores SIGCHLD or sets SA_NOCLDWAIT: set `cgroup`");
}

void meter_end_watch(struct meter *meter)
{
    if (!meter->watch)
        return;
    periodic_stop(meter->watch);
    meter->watch = NULL;
    meter->arm_habits->was_watched = true;
    lost_time_note(meter, &meter->watched_tree);
}

static void named_check(struct meter *meter)
{
    struct arm_habits *habits = meter->arm_habits;
    if (habits->is_confirmed || meter->named.count == 0 || meter->address.ss_family == AF_UNSPEC)
        return;
    processes_add_descendants(&meter->named);
    habits->is_confirmed = discovery_check_named(
        &meter->named, (const struct sockaddr *)&meter->address, &habits->fault);
}

static bool phase_check(struct meter *meter, struct usage *usage, double cpu_ns, struct error *why)
{
    meter_end_watch(meter);
    lost_time_note(meter, &meter->tree);
    /* A server that is gone has no sockets to check. */
    if (!isnan(cpu_ns))
        named_check(meter);
    if (meter->page)
        page_meter_check_workers(meter->page, cpu_ns);
    if (!meter->arm_habits->fault.message[0])
        return !meter->page || page_meter_check_step(meter->page, cpu_ns, why);
    *why = meter->arm_habits->fault;
    *usage = usage_unknown();
    return false;
}

bool meter_mark(struct meter *meter, struct usage *usage, struct error *why)
{
    struct meter_mark last = meter->mark;
    *usage = meter_read(meter);
    meter->mark = (struct meter_mark){deadline_after(0), usage->cpu_ns, !last.begins_phase};
    if (last.begins_phase)
        return phase_check(meter, usage, usage->cpu_ns - last.cpu_ns, why);
    if (meter->page)
        page_meter_begin_phase(meter->page);
    return true;
}

struct meter_mark meter_last_mark(const struct meter *meter)
{
    return meter->mark;
}

void meter_doubt(struct usage *usage, double cpu_ns)
{
    if (!(cpu_ns > 0))
        return;
    usage->cpu_ns -= round(cpu_ns);
    usage->resolution_ns += round(cpu_ns);
    usage->exit_marker = NAN;
}

struct usage meter_difference(const struct usage *before, const struct usage *after)
{
    return usage_difference(before, after);
}

bool meter_cpus(struct meter *meter, struct cpus *cpus)
{
    *cpus = (struct cpus){0};
    if (!meter)
        return false;
    struct processes members = members_list(meter);
    for (size_t i = 0; i < members.count; i++)
        affinity_add(members.items[i].pid, cpus);
    processes_free(&members);
    return cpus_count(cpus) > 0;
}

void meter_identify(struct meter *meter, const struct arm *arm, struct identity *identity,
                    struct arena *arena)
{
    if (meter && meter->serving)
        identity_add_executable(identity, meter->serving, arena);
    identity_add_artifacts(identity, &arm->artifacts, arena);
}

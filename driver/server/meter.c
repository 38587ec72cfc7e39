#include "driver/server/meter.h"

#include <math.h>
#include <stdlib.h>

#include "driver/server/affinity.h"
#include "driver/server/cgroup.h"
#include "driver/server/discovery.h"
#include "driver/server/identity.h"
#include "driver/server/prometheus.h"
#include "driver/server/tree_meter.h"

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
    struct page *metrics;
    pid_t serving; /* or 0 */
    double memory_peak_bytes;
    double earlier_peak_bytes; /* of a server that was already running; else 0 */
};

/* Shared pages make a tree's high-water mark waver a little between readings. */
#define PEAK_WAVER 1.02

static bool named_open(struct meter *meter, const struct meter_subject *subject, struct error *why)
{
    struct process process;
    if (!discovery_find_named(subject, &process, why))
        return false;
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
    meter->metrics = page_open(arm->metrics_url, subject->port, subject->tls, why);
    struct usage usage;
    return (meter->metrics && prometheus_read(meter->metrics, &usage, why)) ||
           error_prefix(why, "`metrics_url`");
}

static struct processes members_list(const struct meter *meter)
{
    struct processes members = {0};
    if (meter->source == SOURCE_TREE)
        tree_meter_list(&meter->tree, &members);
    if (meter->source == SOURCE_CGROUP)
        cgroup_add_members(&meter->cgroup, &members);
    return members;
}

struct meter *meter_open(const struct meter_subject *subject, struct error *why)
{
    struct meter *meter = memory_allocate(1, sizeof *meter);
    meter->memory_peak_bytes = NAN;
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
    return meter;
}

void meter_close(struct meter *meter)
{
    if (!meter)
        return;
    page_close(meter->metrics);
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
    struct usage usage;
    struct error ignored;
    return prometheus_read(meter->metrics, &usage, &ignored) ? usage : usage_unknown();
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

/* A counter that went back was restarted, or lost some of what it had counted. */
static double counter_growth(double before, double after)
{
    return after >= before ? after - before : NAN;
}

static double resolution_between(const struct usage *before, const struct usage *after)
{
    if (before->exit_marker == after->exit_marker)
        return fmin(after->resolution_ns, TREE_METER_RESOLUTION_NS);
    return fmax(before->resolution_ns, after->resolution_ns);
}

struct usage meter_difference(const struct usage *before, const struct usage *after)
{
    struct usage spent = {
        .cpu_ns = counter_growth(before->cpu_ns, after->cpu_ns),
        .minor_faults = counter_growth(before->minor_faults, after->minor_faults),
        .major_faults = counter_growth(before->major_faults, after->major_faults),
        .voluntary_switches = counter_growth(before->voluntary_switches, after->voluntary_switches),
        .involuntary_switches =
            counter_growth(before->involuntary_switches, after->involuntary_switches),
        .memory_bytes = after->memory_bytes - before->memory_bytes,
        .memory_peak_bytes = after->memory_peak_bytes,
        .resolution_ns = resolution_between(before, after),
    };
    /* The split comes in ticks, so it only says how to share out the exact total. */
    double user_ns = counter_growth(before->user_ns, after->user_ns);
    double system_ns = counter_growth(before->system_ns, after->system_ns);
    double user_share = user_ns + system_ns > 0 ? user_ns / (user_ns + system_ns) : NAN;
    spent.user_ns = round(spent.cpu_ns * user_share);
    spent.system_ns = spent.cpu_ns - spent.user_ns;
    return spent;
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

#include "driver/os/cgroup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/os/procfs.h"
#include "scenarios/base/units.h"

#define ROOT "/sys/fs/cgroup"

/* The folder in the v1 hierarchy that has the controller, or else in v2; NULL if there is none. */
static char *folder_of(pid_t pid, const char *controller, struct arena *arena)
{
    struct text contents = {0};
    procfs_read(&contents, "/proc/%d/cgroup", pid);
    char *rest = arena_string(arena, text_string(&contents));
    text_free(&contents);
    char *unified = NULL;
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (!line)
            continue;
        if (!*controllers)
            unified = arena_format(arena, ROOT "%s%s",
                                   access(ROOT "/unified", F_OK) == 0 ? "/unified" : "", line);
        for (const char *name; (name = strsep(&controllers, ","));)
            if (strcmp(name, controller) == 0)
                return arena_format(arena, ROOT "/%s%s", controller, line);
    }
    return unified;
}

/* v1 keeps memory in a hierarchy beside that of CPU time. */
static const char *memory_folder_beside(const char *folder, struct arena *arena)
{
    static const char *const MOUNTS[] = {"/cpuacct/", "/cpu,cpuacct/", "/cpuacct,cpu/"};
    const char *path = arena_format(arena, "%s/", folder);
    for (size_t i = 0; i < COUNT_OF(MOUNTS); i++) {
        const char *mount = strstr(path, MOUNTS[i]);
        if (mount)
            return arena_format(arena, "%.*s/memory/%s", (int)(mount - path), path,
                                mount + strlen(MOUNTS[i]));
    }
    return folder;
}

bool cgroup_open(struct cgroup *cgroup, const char *name, struct arena *arena)
{
    static const char *const PREFIXES[] = {"", ROOT "/", ROOT "/cpuacct/", ROOT "/unified/"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
        const char *folder = arena_format(arena, "%s%s", PREFIXES[i], name);
        *cgroup = (struct cgroup){folder, memory_folder_beside(folder, arena)};
        if (!isnan(cgroup_read_cpu_ns(cgroup)))
            return true;
    }
    return false;
}

void cgroup_add_processes(const struct cgroup *cgroup, struct processes *list)
{
    struct text pids = {0};
    procfs_read(&pids, "%s/cgroup.procs", cgroup->cpu_folder);
    processes_add_listed(list, text_string(&pids));
    text_free(&pids);
}

static bool cgroup_holds_only_tree(const struct cgroup *cgroup, const struct process *root)
{
    struct processes tree = {0}, inside = {0};
    cgroup_add_processes(cgroup, &inside);
    processes_add(&tree, root);
    processes_add_descendants(&tree);
    bool holds_only_tree = inside.count > 0;
    for (size_t i = 0; i < inside.count; i++)
        holds_only_tree = holds_only_tree && processes_find(&tree, inside.items[i].pid);
    processes_free(&tree);
    processes_free(&inside);
    return holds_only_tree;
}

/* Whether it is pid 1 of a nested namespace, whose cgroup also has health checks and the like. */
static bool process_leads_container(pid_t pid)
{
    struct text status = {0};
    procfs_read(&status, "/proc/%d/status", pid);
    const char *pids = procfs_field(&status, "NSpid");
    size_t length = pids ? strcspn(pids, "\n") : 0;
    bool leads = length > 2 && strncmp(pids + length - 2, "\t1", 2) == 0;
    text_free(&status);
    return leads;
}

/* Whether the process counts towards that folder, being in it or below it. */
static bool folder_counts(const char *folder, pid_t pid, struct arena *arena)
{
    const char *own = folder_of(pid, "cpuacct", arena);
    size_t length = strlen(folder);
    length -= folder[length - 1] == '/';
    return own && strncmp(own, folder, length) == 0 && (own[length] == '/' || !own[length]);
}

bool cgroup_open_own(struct cgroup *cgroup, const struct process *process, struct arena *arena)
{
    const char *folder = folder_of(process->pid, "cpuacct", arena);
    if (!folder || folder_counts(folder, getpid(), arena) ||
        folder_counts(folder, process->parent, arena))
        return false;
    *cgroup = (struct cgroup){folder, memory_folder_beside(folder, arena)};
    return !isnan(cgroup_read_cpu_ns(cgroup)) &&
           (process_leads_container(process->pid) || cgroup_holds_only_tree(cgroup, process));
}

double cgroup_read_cpu_ns(const struct cgroup *cgroup)
{
    double cpu_ns = procfs_read_number(cgroup->cpu_folder, "cpu.stat", "usage_usec") * NS_PER_US;
    return isnan(cpu_ns) ? procfs_read_number(cgroup->cpu_folder, "cpuacct.usage", NULL) : cpu_ns;
}

/* Not above zero, or NaN, when the folder sets no quota. */
static double folder_quota_cpus(const char *folder)
{
    struct text limit = {0};
    if (!procfs_read(&limit, "%s/cpu.max", folder))
        return procfs_read_number(folder, "cpu.cfs_quota_us", NULL) /
               procfs_read_number(folder, "cpu.cfs_period_us", NULL);
    const char *period = strchr(text_string(&limit), ' ');
    double quota_cpus = period ? procfs_number(&limit, NULL) / strtod(period, NULL) : NAN;
    text_free(&limit);
    return quota_cpus;
}

double cgroup_quota_cpus(void)
{
    struct arena arena = {0};
    double lowest = INFINITY;
    char *folder = folder_of(getpid(), "cpu", &arena);
    for (; folder && strlen(folder) >= strlen(ROOT); *strrchr(folder, '/') = '\0') {
        double quota_cpus = folder_quota_cpus(folder);
        if (quota_cpus > 0 && quota_cpus < lowest)
            lowest = quota_cpus;
    }
    arena_free(&arena);
    return lowest;
}

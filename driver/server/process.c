#include "driver/server/process.h"

#include <dirent.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "driver/server/procfs.h"
#include "scenarios/base/memory.h"
#include "scenarios/base/units.h"

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    STAT_PARENT = 4,
    STAT_SESSION = 6,
    STAT_MINOR_FAULTS = 10,
    STAT_REAPED_MINOR_FAULTS,
    STAT_MAJOR_FAULTS,
    STAT_REAPED_MAJOR_FAULTS,
    STAT_USER,
    STAT_SYSTEM,
    STAT_REAPED_USER,
    STAT_REAPED_SYSTEM,
    STAT_START = 22,
    STAT_IGNORED_SIGNALS = 33,
};

static bool stat_parse(struct process *process, pid_t pid, const char *line)
{
    /* The name may itself hold spaces and brackets. */
    const char *opening = strchr(line, '('), *closing = strrchr(line, ')');
    if (!opening || !closing || strlen(closing) < 4)
        return false;
    uint64_t fields[STAT_IGNORED_SIGNALS + 1] = {0};
    char *cursor = (char *)closing + 3;
    for (size_t i = STAT_PARENT; i < COUNT_OF(fields); i++)
        fields[i] = strtoull(cursor, &cursor, 10);
    *process = (struct process){
        .pid = pid,
        .parent = (pid_t)fields[STAT_PARENT],
        .session = (pid_t)fields[STAT_SESSION],
        .start_ticks = fields[STAT_START],
        .state = closing[2],
        .discards_children = (fields[STAT_IGNORED_SIGNALS] >> (SIGCHLD - 1)) & 1,
        .own = {fields[STAT_USER], fields[STAT_SYSTEM], fields[STAT_MINOR_FAULTS],
                fields[STAT_MAJOR_FAULTS]},
        .reaped = {fields[STAT_REAPED_USER], fields[STAT_REAPED_SYSTEM],
                   fields[STAT_REAPED_MINOR_FAULTS], fields[STAT_REAPED_MAJOR_FAULTS]},
    };
    snprintf(process->name, sizeof process->name, "%.*s", (int)(closing - opening - 1),
             opening + 1);
    return true;
}

bool process_read(struct process *process, pid_t pid)
{
    struct text line = {0};
    bool found = pid > 0 && procfs_read(&line, "/proc/%d/stat", pid) &&
                 stat_parse(process, pid, text_string(&line));
    text_free(&line);
    return found;
}

double process_cpu_ns(pid_t pid)
{
    clockid_t clock;
    struct timespec spent;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &spent) != 0)
        return NAN;
    return (double)spent.tv_sec * NS_PER_S + (double)spent.tv_nsec;
}

bool process_has_runnable_thread(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    if (!threads)
        return false;
    struct text line = {0};
    bool is_runnable = false;
    for (const struct dirent *entry; !is_runnable && (entry = readdir(threads));) {
        struct process thread;
        is_runnable = entry->d_name[0] != '.' &&
                      procfs_read(&line, "%s/%s/stat", path, entry->d_name) &&
                      stat_parse(&thread, pid, text_string(&line)) && thread.state == 'R';
    }
    text_free(&line);
    closedir(threads);
    return is_runnable;
}

const struct process *processes_find(const struct processes *list, pid_t pid)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].pid == pid)
            return &list->items[i];
    return NULL;
}

void processes_add(struct processes *list, const struct process *process)
{
    if (processes_find(list, process->pid))
        return;
    if (list->count == list->capacity) {
        list->capacity = list->capacity * 2 + 8;
        list->items = memory_resize(list->items, list->capacity, sizeof *list->items);
    }
    list->items[list->count++] = *process;
}

void processes_free(struct processes *list)
{
    free(list->items);
    *list = (struct processes){0};
}

void processes_add_listed(struct processes *list, const char *pids)
{
    char *end;
    for (long pid = strtol(pids, &end, 10); end != pids; pid = strtol(pids, &end, 10)) {
        struct process process;
        if (process_read(&process, (pid_t)pid))
            processes_add(list, &process);
        pids = end;
    }
}

void processes_add_all(struct processes *list)
{
    DIR *folder = opendir("/proc");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        processes_add_listed(list, entry->d_name);
    closedir(folder);
}

/* Each thread has children of its own. */
static void children_read(struct processes *children, pid_t parent)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", parent);
    DIR *threads = opendir(path);
    if (!threads)
        return;
    struct text pids = {0};
    for (const struct dirent *entry; (entry = readdir(threads));)
        if (entry->d_name[0] != '.' && procfs_read(&pids, "%s/%s/children", path, entry->d_name))
            processes_add_listed(children, text_string(&pids));
    text_free(&pids);
    closedir(threads);
}

void processes_add_descendants(struct processes *list)
{
    pid_t self = getpid();
    bool kernel_lists_children = access("/proc/thread-self/children", R_OK) == 0;
    struct processes candidates = {0};
    if (!kernel_lists_children)
        processes_add_all(&candidates);
    for (size_t i = 0; i < list->count; i++) {
        pid_t parent = list->items[i].pid;
        if (kernel_lists_children) {
            candidates.count = 0;
            children_read(&candidates, parent);
        }
        for (size_t j = 0; j < candidates.count; j++)
            if (candidates.items[j].parent == parent && candidates.items[j].pid != self)
                processes_add(list, &candidates.items[j]);
    }
    processes_free(&candidates);
}

void processes_below(struct processes *list, pid_t ancestor)
{
    list->count = 0;
    processes_add(list, &(struct process){.pid = ancestor});
    processes_add_descendants(list);
    list->count--;
    memmove(list->items, list->items + 1, list->count * sizeof *list->items);
}

void processes_signal(const struct processes *list, int signal_number)
{
    for (size_t i = 0; i < list->count; i++)
        kill(list->items[i].pid, signal_number);
}

bool birth_watch_fired(struct birth_watch *watch)
{
    struct text contents = {0};
    procfs_read(&contents, "/proc/sys/kernel/ns_last_pid");
    long last_pid = strtol(text_string(&contents), NULL, 10);
    text_free(&contents);
    bool is_quiet = last_pid > 0 && last_pid == watch->last_pid;
    watch->last_pid = last_pid;
    watch->quiet_calls = is_quiet ? watch->quiet_calls + 1 : 0;
    /* A pid is taken a moment before its process shows, so a birth fires the watch twice. */
    return watch->quiet_calls < 2;
}

#include "driver/os/process.h"

#include <dirent.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "driver/os/procfs.h"
#include "scenarios/base/memory.h"
#include "scenarios/base/path.h"
#include "scenarios/base/units.h"

#define BYTES_PER_KIB 1024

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

/* Hands `visit` the named file of each thread, until it returns true. Returns whether it did. */
static bool threads_visit(pid_t pid, const char *name,
                          bool (*visit)(const struct text *file, void *context), void *context)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    if (!threads)
        return false;
    struct text file = {0};
    bool is_done = false;
    for (const struct dirent *entry; !is_done && (entry = readdir(threads));)
        is_done = entry->d_name[0] != '.' &&
                  procfs_read(&file, "%s/%s/%s", path, entry->d_name, name) &&
                  visit(&file, context);
    text_free(&file);
    closedir(threads);
    return is_done;
}

static bool thread_is_runnable(const struct text *stat, void *unused)
{
    (void)unused;
    struct process thread;
    return stat_parse(&thread, 0, text_string(stat)) && thread.state == 'R';
}

bool process_has_runnable_thread(pid_t pid)
{
    return threads_visit(pid, "stat", thread_is_runnable, NULL);
}

static double number_or_zero(const struct text *contents, const char *key)
{
    return fmax(procfs_number(contents, key), 0);
}

static bool thread_add_switches(const struct text *status, void *context)
{
    struct switches *switches = context;
    switches->voluntary += number_or_zero(status, "voluntary_ctxt_switches");
    switches->involuntary += number_or_zero(status, "nonvoluntary_ctxt_switches");
    return false;
}

void process_add_switches(pid_t pid, struct switches *switches)
{
    threads_visit(pid, "status", thread_add_switches, switches);
}

void process_add_memory(pid_t pid, struct resident_memory *memory)
{
    struct text status = {0}, shares = {0};
    procfs_read(&status, "/proc/%d/status", pid);
    procfs_read(&shares, "/proc/%d/smaps_rollup", pid);
    /* Pss shares a page out among the processes that map it, so that it is counted once. */
    double anonymous_kib = procfs_number(&shares, "Pss_Anon") + procfs_number(&shares, "Pss_Shmem");
    if (isnan(anonymous_kib))
        anonymous_kib = number_or_zero(&status, "RssAnon") + number_or_zero(&status, "RssShmem");
    /* Workers map the same files, so only those of the process that maps most count. */
    double file_bytes = fmax(memory->file_bytes, procfs_number(&status, "RssFile") * BYTES_PER_KIB);
    double added_bytes = anonymous_kib * BYTES_PER_KIB + file_bytes - memory->file_bytes;
    double released_kib = procfs_number(&status, "VmHWM") - procfs_number(&status, "VmRSS");
    memory->bytes += added_bytes;
    memory->peak_bytes += added_bytes + fmax(released_kib, 0) * BYTES_PER_KIB;
    memory->file_bytes = file_bytes;
    text_free(&status);
    text_free(&shares);
}

bool process_has_variable(pid_t pid, const char *name, const char *value)
{
    struct text environment = {0}, entry = {0};
    text_format(&entry, "%s=%s", name, value);
    bool has = procfs_read(&environment, "/proc/%d/environ", pid) &&
               memmem(text_string(&environment), environment.length, entry.bytes, entry.length + 1);
    text_free(&environment);
    text_free(&entry);
    return has;
}

struct text process_read_arguments(pid_t pid)
{
    struct text words = {0};
    procfs_read(&words, "/proc/%d/cmdline", pid);
    return words;
}

pid_t process_own_pid(pid_t pid)
{
    struct text status = {0};
    procfs_read(&status, "/proc/%d/status", pid);
    const char *at = procfs_field(&status, "NSpid");
    for (char *end; at && *at != '\n' && strtol(at, &end, 10) > 0; at = end)
        pid = (pid_t)strtol(at, NULL, 10);
    text_free(&status);
    return pid;
}

const char *process_locate(pid_t pid, const char *path, struct arena *arena)
{
    return arena_format(arena, "/proc/%d/%s/%s", pid, *path == '/' ? "root" : "cwd", path);
}

const char *root_locate(int root, const char *path, struct arena *arena)
{
    return arena_format(arena, "/proc/self/fd/%d%s", root, path);
}

bool process_shares_network(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/net/dev", pid);
    /* Unlike the namespace's own link, this file can be looked at by any user. */
    struct stat theirs, ours;
    return stat(path, &theirs) == 0 && stat("/proc/self/net/dev", &ours) == 0 &&
           theirs.st_ino == ours.st_ino;
}

bool process_find_executable(pid_t pid, struct executable *executable)
{
    *executable = (struct executable){0};
    snprintf(executable->link, sizeof executable->link, "/proc/%d/exe", pid);
    if (readlink(executable->link, executable->path, sizeof executable->path - 1) <= 0)
        return false;
    char *mark = strstr(path_base_name(executable->path), " (deleted)");
    if (mark)
        *mark = '\0';
    return true;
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
static bool thread_add_children(const struct text *pids, void *children)
{
    processes_add_listed(children, text_string(pids));
    return false;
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
            threads_visit(parent, "children", thread_add_children, &candidates);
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

bool fork_detector_poll(struct fork_detector *detector)
{
    struct text contents = {0};
    procfs_read(&contents, "/proc/sys/kernel/ns_last_pid");
    long last_pid = strtol(text_string(&contents), NULL, 10);
    text_free(&contents);
    bool is_quiet = last_pid > 0 && last_pid == detector->last_pid;
    detector->last_pid = last_pid;
    detector->quiet_calls = is_quiet ? detector->quiet_calls + 1 : 0;
    /* A pid is taken a moment before its process shows, so a new pid counts for two calls. */
    return detector->quiet_calls < 2;
}

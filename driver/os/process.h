/* Processes and their descendants, as /proc shows them. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "scenarios/base/text.h"

struct process_use {
    uint64_t user_ticks, system_ticks, minor_faults, major_faults;
};

struct process {
    pid_t pid, parent, session;
    uint64_t start_ticks; /* tells it from a later process with the same pid */
    char state;           /* 'Z' has exited, 'X' is being reaped */
    char name[16];
    bool discards_children; /* it ignores SIGCHLD, so their use is added to nobody's */
    struct process_use own, reaped;
};

/* A zeroed list is empty and ready. */
struct processes {
    struct process *items;
    size_t count, capacity;
};

bool process_read(struct process *process, pid_t pid);

/* The CPU time of all its threads. NaN once it has been reaped. */
double process_cpu_ns(pid_t pid);

/* Whether a thread of it is running, or waiting for a CPU. */
bool process_has_runnable_thread(pid_t pid);

struct switches {
    double voluntary, involuntary;
};

/* Adds the context switches of its living threads. */
void process_add_switches(pid_t pid, struct switches *switches);

/* Of several processes, with the pages that they share counted once. Zeroed, it is of none. */
struct resident_memory {
    double bytes;
    double peak_bytes; /* as if each were at its own high-water mark */
    double file_bytes; /* the part of both that is mapped files */
};

void process_add_memory(pid_t pid, struct resident_memory *memory);

/* Whether it was started with that in its environment. */
bool process_has_variable(pid_t pid, const char *name, const char *value);

/* Its arguments, each with a NUL after it. The caller frees them. */
struct text process_read_arguments(pid_t pid);

/* Its id as it knows it, which differs in a container. */
pid_t process_own_pid(pid_t pid);

/* Where abload finds the file that the process finds at `path`, as long as it lives. */
const char *process_locate(pid_t pid, const char *path, struct arena *arena);

/* The same for an absolute path, by an open descriptor of the process's "/". */
const char *root_locate(int root, const char *path, struct arena *arena);

/* Whether it is in abload's network namespace. */
bool process_shares_network(pid_t pid);

struct executable {
    char path[PATH_MAX]; /* where it was when the process started */
    char link[32];       /* opens the file that is running, even after a rebuild */
};

bool process_find_executable(pid_t pid, struct executable *executable);

/* Adds nothing if the pid is in the list already. */
void processes_add(struct processes *list, const struct process *process);
const struct process *processes_find(const struct processes *list, pid_t pid);
void processes_free(struct processes *list);

/* Adds the processes whose ids are in a string, apart by white space. */
void processes_add_listed(struct processes *list, const char *pids);

/* Adds every process that is visible. */
void processes_add_all(struct processes *list);

/* Adds all descendants of those in the list, parents first. The calling process, and what lies
 * below it, is never reached from above. */
void processes_add_descendants(struct processes *list);

/* Replaces the list with the descendants of `ancestor`. */
void processes_below(struct processes *list, pid_t ancestor);

void processes_signal(const struct processes *list, int signal_number);

/* Tells when a list of processes need not be made again. Zero it before the first call. */
struct fork_detector {
    long last_pid;
    unsigned quiet_calls;
};

/* False only if no process was created, and so no pid reused, since the last call. */
bool fork_detector_poll(struct fork_detector *detector);

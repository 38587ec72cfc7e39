/* The CPU time of some processes and all their descendants, those that have exited included. */
#pragma once

#include "driver/os/process.h"

struct tree {
    struct processes roots;
    pid_t keeper; /* the one root, of which only the reaped children count; or 0 */
};

/* Replaces the list with the processes that are there now, without the keeper. */
void tree_list_server(const struct tree *tree, struct processes *list);

/* Zero it and set `tree`. Free `seen` afterwards. */
struct tree_clock {
    const struct tree *tree;
    struct processes seen; /* the last consistent snapshot */
    struct fork_detector forks;
    bool has_lost_time; /* a process exited whose time the kernel added to nobody's */
};

/* Takes a new snapshot, and returns its CPU time. NaN if the processes are gone, or their time
 * cannot be added up. */
double tree_clock_snapshot_ns(struct tree_clock *clock);

/* The same time, but cheaper: it takes a snapshot only if processes may have come or gone. */
double tree_clock_read_ns(struct tree_clock *clock);

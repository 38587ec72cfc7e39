/* What some processes and all their descendants spend, those that have exited included. */
#pragma once

#include "compare/result/usage.h"
#include "driver/os/process.h"

/* Zero it, then add the roots. */
struct tree_meter {
    struct processes roots;
    pid_t keeper; /* a root of which only the reaped children count, or 0 */

    struct processes seen; /* the last consistent snapshot */
    struct fork_detector forks;
    bool has_lost_time; /* a process exited whose time the kernel added to nobody's */
    uint64_t looks;
};

void tree_meter_free(struct tree_meter *meter);

/* Unknown if the processes are gone, or their time cannot be added up. */
struct usage tree_meter_read(struct tree_meter *meter);
double tree_meter_read_cpu_ns(struct tree_meter *meter);

/* A watch_look for a tree meter that nothing else uses meanwhile. It finds lost time in children
 * that live too briefly to show in a reading before or after the load. */
uint64_t tree_meter_look(void *context);

/* Replaces `members` with the processes that are there now, without the keeper. */
void tree_meter_list(const struct tree_meter *meter, struct processes *members);

/* What one kind of meter does. Each kind is a file with one `struct meter_source`, and a row of the
 * table in meter.c. */
#pragma once

#include "compare/result/usage.h"
#include "driver/meter/subject.h"
#include "driver/os/process.h"

struct meter_source {
    const char *name; /* stored as the arm's `cpu_source` */
    bool is_local;    /* the kernel is asked, which costs the server nothing */

    /* Returns the state that the other operations take. `named` is the process that `pid` or
     * `pid_command` names, or NULL. On failure it returns NULL and sets `why`; if the subject is
     * not for this kind, it returns NULL and leaves `why` empty. */
    void *(*open)(const struct meter_subject *subject, const struct process *named,
                  struct error *why);
    void (*close)(void *state);

    /* Totals since the server started, and usage_unknown() for what cannot be read. */
    struct usage (*read)(void *state);

    /* The rest may be NULL. */

    /* A cheaper way to the CPU time alone. */
    double (*read_cpu_ns)(void *state);

    /* How far the CPU time may lag behind a server that rests. */
    double (*step_ns)(void *state);

    /* Fills an empty list with the server's processes as they are now. */
    void (*list_processes)(const void *state, struct processes *list);

    /* Looks for what shows only under load, and notes it in the history. It is a periodic_task: it
     * runs on another thread, beside any operation but `end_phase` and `close`. */
    uint64_t (*sample)(void *state);

    /* Around a measured phase, in which the CPU time grew by `cpu_ns`. False, with `why`, if that
     * figure cannot be trusted. Where no reading can be, it sets the history's fault instead. */
    void (*begin_phase)(void *state);
    bool (*end_phase)(void *state, double cpu_ns, struct error *why);
};

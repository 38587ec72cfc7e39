/* Reads what a server spends. It never signals or pins anything. */
#pragma once

#include <sys/socket.h>
#include <sys/types.h>

#include "compare/result/result.h"
#include "driver/server/habits.h"

struct meter_subject {
    const struct arm *arm;          /* its pid, pid_command, cgroup or metrics_url come first */
    pid_t keeper;                   /* of a server that abload started, or 0 */
    const struct sockaddr *address; /* where it listens, to find a local process by */
    uint16_t port;                  /* $PORT, for pid_command and metrics_url */
    uint32_t round;
    struct cpus cpus;               /* where pid_command may run; never empty */
    const char *folder;             /* $ABLOAD_TMP for pid_command: server_folder(), or NULL */
    const struct tls_settings *tls; /* whom to trust for an https metrics_url, or NULL */
    struct habits *habits;          /* the case's; with NULL, the meter starts afresh */
    size_t arm_index;
};

struct meter;

/* Call once the server is ready. NULL when it cannot be metered; `why` then says what to set. */
struct meter *meter_open(const struct meter_subject *subject, struct error *why);
void meter_close(struct meter *meter);

/* "cgroup", "process_tree" or "prometheus". */
const char *meter_source(const struct meter *meter);

/* The local process that serves, or 0 if there is none or no meter (NULL). */
pid_t meter_serving(const struct meter *meter);

/* Totals since the server started; unknown if it is gone or there is no meter (NULL). */
struct usage meter_read(struct meter *meter);

/* The same, for CPU time only, and cheap enough to ask between slices; but with
 * "prometheus" every reading is a request that the server pays for. */
double meter_read_cpu_ns(struct meter *meter);

/* Whether the kernel is asked, which costs the server nothing, and not the server itself. */
bool meter_is_local(const struct meter *meter);

/* How far meter_read_cpu_ns() may lag behind a server that rests. */
double meter_step_ns(struct meter *meter);

/* Whether a thread is running or waiting for a CPU; false if that cannot be seen. */
bool meter_has_runnable_thread(const struct meter *meter);

struct habits *meter_habits(const struct meter *meter);
struct arm_habits *meter_arm_habits(const struct meter *meter);

/* A new meter watches its server from a thread, to learn its habits. This ends that, and is due
 * once the server has had some load. */
void meter_end_watch(struct meter *meter);

/* A reading that begins a measured phase, or ends the one that the last began. False, with `why`,
 * if the CPU time of that phase cannot be trusted; the reading is unknown if none of it can. */
MUST_CHECK bool meter_mark(struct meter *meter, struct usage *usage, struct error *why);

struct meter_mark {
    uint64_t time_ns;
    double cpu_ns;
    bool begins_phase;
};

/* Before the first mark, that of the meter's opening. */
struct meter_mark meter_last_mark(const struct meter *meter);

/* Takes CPU time that may not belong to the phase off its last reading, and into its resolution. */
void meter_doubt(struct usage *usage, double cpu_ns);

/* What was spent between two readings, with the resolution that holds for it. */
struct usage meter_difference(const struct usage *before, const struct usage *after);

/* The CPUs that the server may run on; false if that is not known, as for another host. */
bool meter_cpus(struct meter *meter, struct cpus *cpus);

/* Fills in the name and SHA-256 of the executable that serves, and of the arm's artifacts.
 * `meter` may be NULL. */
void meter_identify(struct meter *meter, const struct arm *arm, struct identity *identity,
                    struct arena *arena);

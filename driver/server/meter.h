/* Reads what a server spends. It never signals or pins anything. */
#pragma once

#include <sys/socket.h>
#include <sys/types.h>

#include "compare/result/result.h"

struct meter_subject {
    const struct arm *arm;          /* its pid, pid_command, cgroup or metrics_url come first */
    pid_t keeper;                   /* of a server that abload started, or 0 */
    const struct sockaddr *address; /* where it listens, to find a local process by */
    uint16_t port;                  /* $PORT, for pid_command and metrics_url */
    uint32_t round;
    struct cpus cpus;               /* where pid_command may run; never empty */
    const char *folder;             /* $ABLOAD_TMP for pid_command: server_folder(), or NULL */
    const struct tls_settings *tls; /* whom to trust for an https metrics_url, or NULL */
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

/* What was spent between two readings, with the resolution that holds for it. */
struct usage meter_difference(const struct usage *before, const struct usage *after);

/* The CPUs that the server may run on; false if that is not known, as for another host. */
bool meter_cpus(struct meter *meter, struct cpus *cpus);

/* Fills in the name and SHA-256 of the executable that serves, and of the arm's artifacts.
 * `meter` may be NULL. */
void meter_identify(struct meter *meter, const struct arm *arm, struct identity *identity,
                    struct arena *arena);

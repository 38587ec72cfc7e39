/* Which CPUs the driver and the servers get. */
#pragma once

#include "driver/os/topology.h"
#include "scenarios/scenario.h"

struct pinning {
    struct cpus usable;         /* this process's affinity when it started */
    struct cpus driver, server; /* empty: not pinned */
    struct cpus awake;          /* those to keep from idling */
    uint32_t threads;
};

/* Call before any thread is pinned. Automatic pinning keeps driver and servers apart by physical
 * core, within the affinity and the CPU quota, on one NUMA node, with at most 8 threads. With one
 * core nothing is pinned. When abload starts no server it leaves its own threads to the scheduler
 * unless CPUs are listed, since it cannot keep the server off them. Fails if a listed CPU is not
 * usable. */
MUST_CHECK bool pinning_choose(struct pinning *pinning, const struct scenario *scenario,
                               struct error *error);

/* The CPUs of the driver's threads and of the servers; all usable ones unless both are pinned. */
struct cpus pinning_measured(const struct pinning *pinning);

/* The same choice for any machine: a pure function. */
MUST_CHECK bool pinning_plan(struct pinning *pinning, const struct scenario *scenario,
                             const struct topology *topology, struct error *error);

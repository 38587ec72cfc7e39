/* How this machine's CPUs are laid out. */
#pragma once

#include "scenarios/cpus.h"

struct topology {
    struct cpus usable;
    uint16_t core[CPUS_MAX]; /* by CPU; the hardware threads of a core have the same number */
    uint16_t node[CPUS_MAX]; /* by CPU, its NUMA node; both numbers are below CPUS_MAX */
    double quota_cpus;       /* infinite without a quota */
};

/* What /sys does not tell is taken to be the simplest: one thread a core, one node. */
MUST_CHECK bool topology_read(struct topology *topology, struct error *error);

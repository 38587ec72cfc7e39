/* The pilot's load. It has no set end, and runs in slices of any length, with a running account. */
#pragma once

#include "driver/experiment/testbed.h"

struct pilot_account {
    uint64_t ok, ended, latency_sum_ns, measured_ns;
    bool has_overrun; /* a paced slice never caught up, so its latency is that of a queue */
    double busy_cpu_ns, busy_ns; /* the server's CPU time during its own slices, and their length */
    double rest_cpu_ns, rest_ns; /* the same during the other arm's */
};

struct pilot_load {
    struct testbed *testbed;
    struct arm_group group;
    struct schedule schedule;
    uint64_t made[ARMS_MAX];                 /* requests, in all */
    struct pilot_account accounts[ARMS_MAX]; /* the caller may zero them */
};

/* With `requests` other than NEVER, an arm's load ends after that many. */
void pilot_load_begin(struct pilot_load *load, struct testbed *testbed,
                      const struct arm_group *group, enum phase phase, uint64_t requests);

MUST_CHECK bool pilot_load_slice(struct pilot_load *load, size_t arm, uint64_t length_ns);

/* Zeroes the accounts, then gives each arm slices until it has had `total_ns`; one at least. */
MUST_CHECK bool pilot_load_alternate(struct pilot_load *load, uint64_t slice_ns, uint64_t total_ns);

/* The mean, over all requests that ended; NaN if none succeeded. */
double pilot_load_latency_ns(const struct pilot_account *account);

/* Whether a rate or think time sets the pace, and not the server. */
bool pilot_load_is_paced(const struct pilot_load *load);

/* What a request costs: then that latency, and otherwise the time between replies, which unlike the
 * latency does not depend on how long the slices are. */
double pilot_load_cost_ns(const struct pilot_load *load, size_t arm);

/* The slower arm's latency. */
double pilot_load_worst_latency_ns(const struct pilot_load *load);

/* A slice that is long enough for several replies on each connection, or several paced requests. */
uint64_t pilot_load_step_ns(const struct pilot_load *load);

/* The pilot's instrument: load with no set end, in slices of any length, with a running account. */
#pragma once

#include "driver/experiment/testbed.h"

struct trial_account {
    uint64_t ok, ended, latency_sum_ns, measured_ns;
    bool has_overrun; /* a paced slice never caught up, so its latency is that of a queue */
    double busy_cpu_ns, busy_ns; /* the server's CPU time during its own slices, and their length */
    double rest_cpu_ns, rest_ns; /* the same during the other arm's */
};

struct trial {
    struct testbed *testbed;
    struct cast cast;
    struct schedule schedule;
    uint64_t made[ARMS_MAX];                 /* requests, in all */
    struct trial_account accounts[ARMS_MAX]; /* the caller may zero them */
};

/* With `requests` other than NEVER, an arm's load ends after that many. */
void trial_begin(struct trial *trial, struct testbed *testbed, const struct cast *cast,
                 enum phase phase, uint64_t requests);

MUST_CHECK bool trial_slice(struct trial *trial, size_t arm, uint64_t length_ns);

/* Zeroes the accounts, then gives each arm slices until it has had `total_ns`; one at least. */
MUST_CHECK bool trial_alternate(struct trial *trial, uint64_t slice_ns, uint64_t total_ns);

/* The mean, over all requests that ended; NaN if none succeeded. */
double trial_latency_ns(const struct trial_account *account);

/* The slower arm's. */
double trial_worst_latency_ns(const struct trial *trial);

/* A slice that is long enough for several replies on each connection, or several paced requests. */
uint64_t trial_step_ns(const struct trial *trial);

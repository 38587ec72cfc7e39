/* The fixture's command line. */
#pragma once

#include <stdint.h>

#include "scenarios/base/error.h"

#define PROCESSES_MAX 64
#define THREADS_MAX 64

/* Work is in the units of work_run(). Strings point into argv or the environment. */
struct fixture_options {
    bool help, version;
    const char *host;
    uint64_t port;
    bool tls;
    const char *cert_path, *key_path;
    uint64_t threads, processes;
    const char *stats_path;

    double work;
    uint64_t delay_ns;
    double error_share;
    uint64_t body_bytes;
    const char *slow_path;
    double slow_work;
    double child_work;
    uint64_t leak_bytes;

    uint64_t stall_ns, stall_every_ns;
    uint64_t hold_ns, hold_every;
    bool busy_poll;
    double defer_work;
    double bucket_rate;
    uint64_t bucket_burst;

    uint64_t cold_ns;
    double cold_factor;
    uint64_t start_delay_ns;
    double start_work;
    uint64_t crash_after; /* UINT64_MAX is never */
};

/* Fills in every field. With --help or --version the others are not checked. */
MUST_CHECK bool fixture_options_parse(struct fixture_options *options, int argc, char **argv,
                                      struct error *error);

void fixture_options_print_help(void);

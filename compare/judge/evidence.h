/* Which parts of the record count, and the figure that each round gives. */
#pragma once

#include "compare/result/result.h"

/* What the successes are divided by, for throughput. */
enum basis {
    BY_CLOCK,
    BY_WAITING, /* the time that users spent waiting, without their think time */
    BY_CPU      /* the server's */
};

struct evidence {
    const struct result_case *source;
    struct arena *arena; /* for whatever is derived */
    /* The credited rounds: a comparison's complete ones, or all that one arm has. */
    const struct round **rounds;
    size_t count;
    enum phase throughput_phase;
    enum phase cost_phase; /* gives CPU, latency and memory */
    uint32_t request;      /* whose errors and latency are read, or ALL_REQUESTS */
    const char *counter;   /* the one that METRIC_COUNTER stands for */
    enum basis basis;
};

struct evidence evidence_gather(const struct result_case *result_case, struct arena *arena);

/* The same evidence, with the rounds that were begun and not finished. */
struct evidence evidence_with_unfinished(const struct evidence *evidence);

/* The same evidence, of one request or of one counter. */
struct evidence evidence_of(const struct evidence *evidence, uint32_t request, const char *counter);

/* Whether a round's requests are counted: the pilot's are only if there is no other round. */
bool round_is_counted(const struct result_case *result_case, const struct round *round);

/* Of the credited round at `index`; NULL if that phase was not measured. */
const struct sample *evidence_sample(const struct evidence *evidence, size_t index, size_t arm,
                                     enum phase phase);

typedef bool sample_test(const struct sample *sample, const struct plan *plan);

/* Whether `test` holds in more than half of the credited rounds that have this phase. */
bool evidence_mostly(const struct evidence *evidence, size_t arm, enum phase phase,
                     sample_test *test);

/* The first round in which this arm's server did not start, crashed or was unreachable; or NULL. */
const struct round_arm *evidence_failure(const struct evidence *evidence, size_t arm);

struct reading {
    double value;      /* NaN if the round gives none */
    double resolution; /* how far it may be off through rounding, in the same unit */
    bool is_among_timeouts;
    bool is_lost; /* there is no value, although requests succeeded */
};

/* Of the credited round at `index`: in one phase, or for PHASE_COUNT in all together. */
struct outcomes evidence_outcomes(const struct evidence *evidence, size_t index, size_t arm,
                                  enum phase only);

/* The successes of the credited round at `index`, with those of its warm-up. */
double evidence_served(const struct evidence *evidence, size_t index, size_t arm);

/* A metric in the credited round at `index`. The error rate is that of all its phases. */
struct reading evidence_read(const struct evidence *evidence, size_t index, size_t arm,
                             enum metric metric);

/* A metric of latency, from times of which `timeouts` are only lower bounds. */
struct reading latency_read(const struct distribution *latency, uint64_t timeouts,
                            enum metric metric);

/* failed / (ok + failed); NaN with neither. */
double outcomes_error_rate(const struct outcomes *outcomes);

bool quantile_is_among_timeouts(double quantile, uint64_t count, uint64_t timeouts);

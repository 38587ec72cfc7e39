/* What one trial of a capacity search says. A trial is a case with one arm and one round. */
#pragma once

#include "compare/judge/judgement.h"

/* The share of requests that may fail, unless there is a limit on the error rate. */
#define CAPACITY_ERROR_RATE 0.001

enum attempt_outcome {
    ATTEMPT_CEILING, /* a closed loop, which only says where to look */
    ATTEMPT_MET,
    ATTEMPT_MISSED,
    ATTEMPT_DRIVER, /* missed, but the driver may be why */
    ATTEMPT_INTERRUPTED,
    ATTEMPT_INVALID, /* the search cannot go on */
};

/* "ceiling", "met", "missed", "driver_limited", "interrupted" or "invalid". */
const char *attempt_outcome_name(enum attempt_outcome outcome);

struct attempt {
    size_t index; /* of its case */
    double rate;  /* NaN for a closed loop */
    enum attempt_outcome outcome;
    const char *why; /* NULL if nothing went wrong */
    double throughput, error_rate, p50_ns, tail_ns, service_ns;
    uint64_t samples;
    uint32_t streams; /* in effect on a connection */
};

/* The highest percentile that has a limit, or METRIC_COUNT. */
enum metric capacity_limited_tail(const struct rules *rules);

/* The percentile of `tail_ns`: the limited one, but p99 in place of none or the median. */
enum metric capacity_shown_tail(const struct rules *rules);

/* How many latencies the limits need, for ten to lie beyond the highest percentile; or 0. */
double capacity_samples_needed(const struct rules *rules);

/* Its words live in `arena`. */
struct attempt attempt_judge(const struct result *result, size_t index, struct arena *arena);

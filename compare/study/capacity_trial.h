/* What one trial of a capacity search says. A trial is a case with one arm and one round. */
#pragma once

#include "compare/study/conclusion.h"

/* The share of requests that may fail, unless there is a limit on the error rate. */
#define TRIAL_ERROR_RATE 0.001

enum trial_outcome {
    TRIAL_CEILING, /* a closed loop, which only says where to look */
    TRIAL_MET,
    TRIAL_MISSED,
    TRIAL_DRIVER_LIMITED, /* missed, but the driver may be why */
    TRIAL_INTERRUPTED,
    TRIAL_INVALID, /* the search cannot go on */
};

struct trial {
    const struct result_case *source;
    const struct judgement *judgement;
    double rate; /* NaN for a closed loop */
    enum trial_outcome outcome;
    const char *why; /* NULL if nothing went wrong */
};

/* `judgement` is that of `source`. The trial borrows from both, and from `arena`. */
struct trial trial_judge(const struct result_case *source, const struct judgement *judgement,
                         struct arena *arena);

/* How many latencies should lie beyond a percentile that has a limit. */
enum {
    TRIAL_SAMPLES_BEYOND = 10
};

/* One row for each trial, with its rate, length, figures and outcome. */
struct grid trials_tabulate(const struct trial *trials, size_t count, struct arena *arena);

/* "at 400/s: met (400/s, latency p99 1.20 ms, 0% errors)". It quotes nothing. */
void trial_describe(const struct trial *trial, struct text *out);

/* "Limits: latency p99 under 50.0 ms, at most 0.1% errors, the rate sustained" */
void trial_describe_limits(const struct trial *trial, struct text *out);

/* As the JSON report has it. `index` is that of its case. */
json_t *trial_to_json(const struct trial *trial, size_t index);

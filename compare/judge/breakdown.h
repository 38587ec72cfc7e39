/* Where a difference between the arms lies. It is pure, and descriptive: no verdict rests on it. */
#pragma once

#include "compare/judge/judgement.h"

enum dimension {
    DIMENSION_REQUEST,        /* median latency by request name */
    DIMENSION_REQUEST_ERRORS, /* error rate by request name */
    DIMENSION_QUANTILE,       /* "median" and "tail" */
    DIMENSION_OUTCOME,        /* median time to "success" and to "failure" */
    DIMENSION_STEP,           /* median time of "connect", "handshake" and "reply" */
    DIMENSION_CPU,            /* "user" and "system", per request */
    DIMENSION_PHASE,          /* median latency at "saturation" and at "equal load" */
    DIMENSION_STAGE,          /* median latency by the stage's name */
    DIMENSION_COUNT
};

/* "request", "request_errors", "quantile", "outcome", "step", "cpu", "phase" or "stage". */
const char *dimension_name(enum dimension dimension);

struct breakdown_row {
    enum dimension dimension;
    const char *name;   /* may be the user's text */
    const char *label;  /* both in words: "request search, p50" */
    enum metric metric; /* whose unit the figures have: for figure_value() and figure_change() */
    double baseline, candidate; /* means over the rounds in which both have a figure */
    double change, low, high;   /* as a metric's; the paired 95% interval is NaN below 3 rounds */
    size_t rounds;
    /* It changed, and by more than the rest of its dimension, allowing for the number of rows. */
    bool stands_out;
    /* It is where a change ordinarily lies (reply time, user CPU), and the whole moved with it. */
    bool repeats_whole;
};

/* One arm's figures for one request name or stage, over all rounds. NaN where there are none. */
struct portion {
    const char *name;
    uint64_t ok, failed;
    double error_rate;
    double p50_ns, p90_ns, p99_ns, max_ns;
    struct distribution latency; /* that they come from */
    uint64_t timeouts;           /* how many of its entries are lower bounds */
    /* Of a stage only. */
    double from_rate, to_rate;
    uint64_t duration_ns;
    bool is_unsustained; /* the arm fell further and further behind */
};

struct breakdown {
    struct arena arena;
    struct breakdown_row *rows; /* by dimension; none with one arm or where nothing was measured */
    size_t row_count;
    struct portion *requests[ARMS_MAX]; /* for each arm of the case */
    size_t request_count;
    struct portion *stages[ARMS_MAX];
    size_t stage_count;
};

/* `judgement` is that of `source`. The breakdown must outlive neither. */
void breakdown_make(struct breakdown *breakdown, const struct result_case *source,
                    const struct judgement *judgement);
void breakdown_free(struct breakdown *breakdown);

/* For cases that differ only in their rate, a sentence on the load at which the arms part; one line
 * for each such series, and nothing if there is none. `judgements` has an item for each case. */
void breakdown_describe_loads(const struct result *result, const struct judgement *judgements,
                              struct text *out);

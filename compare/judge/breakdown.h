/* Where a difference between the arms lies. It is pure, and descriptive: no verdict rests on it. */
#pragma once

#include "compare/judge/contrast.h"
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
    DIMENSION_JOURNEY,        /* median duration by the journey's name */
    DIMENSION_COUNT
};

/* "request", "request_errors", "quantile", "outcome", "step", "cpu", "phase", "stage" or "journey".
 */
const char *dimension_name(enum dimension dimension);

struct breakdown_row {
    enum dimension dimension;
    const char *name;   /* may be the user's text */
    const char *label;  /* both in words: "request search, p50" */
    enum metric metric; /* whose unit the figures have: for figure_value() and figure_change() */
    struct contrast contrast;
    /* It adds nothing: it is most of its metric (reply time, user CPU), which moved likewise. */
    bool repeats_whole;
};

/* One arm's figures for one request name, journey or stage, over all rounds. NaN where there are
 * none. */
struct portion {
    const char *name;
    uint64_t ok, failed;
    double error_rate;
    struct distribution latency;
    uint64_t timeouts; /* how many of its entries are lower bounds */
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
    struct portion *journeys[ARMS_MAX];
    size_t journey_count;
    struct portion *stages[ARMS_MAX];
    size_t stage_count;
};

/* `judgement` is that of `source`. The breakdown must outlive neither. */
void breakdown_make(struct breakdown *breakdown, const struct result_case *source,
                    const struct judgement *judgement);
void breakdown_free(struct breakdown *breakdown);

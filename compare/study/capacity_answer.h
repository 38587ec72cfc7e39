/* What the trials of one arm of one scenario add up to. */
#pragma once

#include "compare/study/capacity_search.h"
#include "compare/study/capacity_trial.h"

/* A zeroed one has had no trial. */
struct capacity_arm {
    const char *scenario, *name;
    struct trial *trials;
    size_t trial_count;
    struct search search; /* it numbers trials by their place in `trials` */
};

struct capacity_answer {
    struct answer answer;
    double rate, missed_rate; /* the bracket; NaN for an end that is not known */
    const char *why_missed;   /* or NULL */
    bool is_confirmed, is_driver_limited;
    bool is_complete; /* the search was not cut short */
};

/* The arm must have had a trial. `is_rejudged` is its result's. */
struct capacity_answer capacity_answer_make(const struct capacity_arm *arm, bool is_rejudged,
                                            struct arena *arena);

/* Orders the comparisons of one scenario by their commits, and adds up their changes. */
#pragma once

#include "compare/judge/judgement.h"

/* A sum of changes: of logarithms of ratios or, for the error rate, of differences. */
struct total {
    double sum, variance;
    double spread_of_variance; /* for Welch's degrees of freedom */
    size_t gaps;               /* stretches on the way in which the metric was not measured */
};

struct total_figures {
    double change, low, high; /* with a 95% interval */
};

struct total_figures total_figures(const struct total *total, enum metric metric);

/* A commit. The first of a chain, and the first after a gap, has no comparison that leads to it. */
struct chain_point {
    const struct revision *revision;
    size_t link;          /* the index of that comparison's case, or SIZE_MAX */
    struct total *totals; /* since the first, for each of the chain's metrics */
    struct total *steps;  /* of its own comparison alone */
    bool changes_method, changes_machine;
};

struct chain {
    const char *name;
    const struct metric_judgement **metrics; /* one for each that was ever measured or is gated */
    size_t metric_count;
    struct chain_point *points; /* the oldest first */
    size_t point_count;
    size_t unused; /* comparisons that repeat another, or are of one commit with itself */
};

/* Of the chain that a comparison belongs to. */
const char *chain_name(const struct result_case *link);

/* Of the cases from `first` on that belong with that one. */
struct chain chain_make(const struct result *result, const struct judgement *judgements,
                        size_t first, struct arena *arena);

/* The gate on a metric's total. */
struct gate chain_gate(const struct result *result, const struct metric_judgement *metric);

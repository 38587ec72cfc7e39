/* Tells from the pilot's slices how long servers take to warm up. Pure. */
#pragma once

#include "compare/result/plan.h"

/* What a request cost in one slice of each arm; NaN where that is not known. */
struct curve_point {
    uint64_t age_ns;             /* each arm's time under load, at the end of the slice */
    uint64_t requests;           /* so far, of the arm that has had more */
    double latency_ns[ARMS_MAX]; /* see pilot_load_cost_ns() */
    double cpu_ns[ARMS_MAX];     /* with what it used during the other's slice */
    double rest_cores;           /* the most that either used during the other's slice */
};

/* A zeroed curve is empty. */
struct curve {
    struct curve_point *points;
    size_t count;
};

void curve_add(struct curve *curve, struct curve_point point);
void curve_free(struct curve *curve);

/* The logarithm of the candidate's cost over the baseline's. NaN if it is not known. */
struct ratio {
    double level;
    double noise_ns; /* the variance of its mean over a time, times that time */
};

struct curve_reading {
    double cost_ns; /* the slower arm's usual latency_ns of late */
    double
        warmup_ns[ARMS_MAX]; /* until each was as fast as it is now; NaN if it has had no success */
    double rest_cores;       /* the points' mean until then */
    struct age_change age_change;
    bool is_steady;            /* all of that has been over for long enough to be believed */
    bool arms_differ;          /* clearly, in the latest slices */
    bool works_at_rest;        /* in most of the latest slices, as a compiler does */
    struct ratio latency, cpu; /* since the warm-up */
    double ratios_ns;          /* how long that is, for each arm */
};

/* How many requests each arm had had at that age, or at the curve's end if that came sooner. */
uint64_t curve_requests_at(const struct curve *curve, double age_ns);

struct curve_reading curve_read(const struct curve *curve);

/* Who is told how an experiment is going. */
#pragma once

#include "compare/result/result.h"

/* How the load is going. */
struct tick {
    uint64_t count;          /* of ticks, which come twice a second */
    const char *activity;    /* "warming up" */
    char summary[160];       /* what `on_round` last wrote */
    uint64_t left_ns;        /* about; 0 if it is not known */
    uint64_t ok, failed;     /* in this activity */
    double rate, latency_ns; /* since the last tick: successes per second, and the mean or NaN */
};

/* Any but `on_warning` may be NULL. */
struct observer {
    void (*on_warning)(const char *message);                    /* of what changes no verdict */
    void (*on_build)(const struct arm *arm);                    /* before it */
    void (*on_plan)(const struct result *result, size_t index); /* before the first round */
    /* After each; it may sum up the rounds so far in one line. */
    void (*on_round)(const struct result *result, size_t index, struct text *summary);
    void (*on_tick)(const struct tick *tick); /* on another thread */
};

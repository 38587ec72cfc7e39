/* A server's use as it reports it itself, in the Prometheus or OpenMetrics text format. */
#pragma once

#include "compare/result/usage.h"
#include "scenarios/base/error.h"
#include "scenarios/base/units.h"

/* For one reading of a metrics page. */
#define PAGE_TIMEOUT_NS (5 * NS_PER_S)

struct prometheus_total {
    double sum; /* NaN if there is no series, or one whose value is not a finite number */
    unsigned series;
};

/* Adds up the series that a selector matches, such as one for each worker. */
struct prometheus_total prometheus_sum(const char *exposition, const char *selector);

/* Leaves the resolution unknown. `cpu_series` is how many series the CPU time is the sum of. */
MUST_CHECK bool prometheus_parse(const char *exposition, struct usage *usage, unsigned *cpu_series,
                                 struct error *error);

/* What gates, limits and exceptions read in the same way. */
#pragma once

#include "scenarios/base/memory.h"
#include "scenarios/metric.h"

/* Says that there is no such metric, and which may have been meant. Always returns false. */
bool metric_refuse(const char *typed, struct arena *arena, struct error *error);

/* An absolute amount of a metric, such as 50ms or 2k, in the metric's unit. */
MUST_CHECK bool bound_parse(enum metric_unit unit, const char *text, double *bound,
                            struct error *error);

/* A metric's figures as people read them. NaN is "-". */
#pragma once

#include "compare/result/plan.h"
#include "scenarios/base/units.h"
#include "scenarios/metric.h"

/* "92%", "4.2%", "0.013%". Only 0 is "0%" and only 1 is "100%". */
struct quantity figure_percent(double fraction);

/* "14.3k/s", "96.2 us", "12.0 MB" or "0.5%". */
struct quantity figure_value(enum metric metric, double value);

/* A rate in the plan's own terms: "14.3k/s", or "120 journeys/s". */
struct quantity figure_rate(const struct plan *plan, double rate);

/* "+4.2%", or "+0.03pp" for the error rate. */
struct quantity figure_change(enum metric metric, double change);

/* "5%", or "0.1pp" for the error rate. */
struct quantity figure_margin(enum metric metric, double margin);

/* "s" unless `count` is 1. */
const char *figure_plural(uint64_t count);

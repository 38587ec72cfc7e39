/* Maps figures to places along one side of a chart, and chooses round ticks for them. */
#pragma once

#include "scenarios/base/units.h"
#include "scenarios/metric.h"

enum axis_unit {
    AXIS_ORDINAL, /* 1, 2, 3 */
    AXIS_RATE,
    AXIS_NS,
    AXIS_BYTES,
    AXIS_FRACTION,
    AXIS_CHANGE,
    AXIS_DIFFERENCE, /* of two fractions */
    AXIS_NINES,      /* 1 is p90, 2 is p99 */
};

enum {
    AXIS_TICKS_MAX = 8
};

/* Set the first three, let it include every figure, and then settle it. */
struct axis {
    enum axis_unit unit;
    bool is_log;
    const char *title; /* or NULL */

    bool has_figures;
    double low, high;
    double ticks[AXIS_TICKS_MAX];
    size_t tick_count;
};

enum axis_unit axis_unit_of(enum metric metric);

/* Whether the figure has a place on such an axis. */
bool axis_accepts(const struct axis *axis, double figure);
/* Ignores what it does not accept. */
void axis_include(struct axis *axis, double figure);
void axis_settle(struct axis *axis);

/* From 0 at the low end to 100 at the high end, and never beyond. */
double axis_percent(const struct axis *axis, double figure);
struct quantity axis_label(const struct axis *axis, double figure);

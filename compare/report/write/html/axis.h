/* Maps figures to places along one side of a chart, and chooses round ticks for them. */
#pragma once

#include "compare/report/model/chart.h"
#include "scenarios/base/units.h"

enum {
    AXIS_TICKS_MAX = 8
};

/* Set its kind, let it include every figure, and then choose its ticks. */
struct axis {
    struct chart_axis kind;
    bool has_figures;
    double low, high;
    double ticks[AXIS_TICKS_MAX];
    size_t tick_count;
};

/* Ignores a figure that has no place on it. */
void axis_include(struct axis *axis, double figure);
/* Also moves the ends outwards, to round figures. */
void axis_choose_ticks(struct axis *axis);

/* From 0 at the low end to 100 at the high end, and never beyond. */
double axis_percent(const struct axis *axis, double figure);
struct quantity axis_label(const struct axis *axis, double figure);

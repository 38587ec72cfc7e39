/* What a chart shows: its points, and what its axes measure. */
#pragma once

#include "scenarios/base/memory.h"

enum axis_unit {
    AXIS_ORDINAL, /* 1, 2, 3 */
    AXIS_NUMBER,
    AXIS_RATE,
    AXIS_NS,
    AXIS_BYTES,
    AXIS_FRACTION,
    AXIS_CHANGE,
    AXIS_DIFFERENCE, /* of two fractions */
    AXIS_NINES,      /* 1 is p90, 2 is p99 */
};

struct chart_axis {
    enum axis_unit unit;
    const char *title; /* of the horizontal one */
    bool is_log, has_zero;
};

/* One that has no place on the axes, such as NaN, breaks the line. */
struct chart_point {
    double x, y;
    double low, high; /* a whisker, if they differ */
};

enum {
    CHART_SERIES_MAX = 2
};

struct chart_series {
    const char *name; /* for the legend, or NULL */
    struct chart_point *points;
    size_t count;
};

/* The series differ in colour, dash and mark. A chart of one series may use either look. */
struct chart {
    struct arena *arena;
    struct chart_axis x, y;
    struct chart_series series[CHART_SERIES_MAX];
    bool has_lines, has_marks;
    bool is_paired; /* the points at one index are tied together */
    double margin;  /* unless 0, what lies beyond it on `y` is shaded */
};

/* Returns the point, which has no whisker yet. */
struct chart_point *chart_add(struct chart *chart, size_t series, double x, double y);

/* Whether the figure has a place on such an axis. */
bool chart_axis_accepts(const struct chart_axis *axis, double figure);

/* Whether the series has a point at `index`, with a place on both axes. */
bool chart_has_point(const struct chart *chart, size_t series, size_t index);
bool chart_is_empty(const struct chart *chart);

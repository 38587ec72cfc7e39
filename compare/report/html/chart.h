/* Charts as inline SVG. Places are percentages and text is in pixels, so that a chart fills any
 * width while its labels keep their size. */
#pragma once

#include "compare/report/html/axis.h"
#include "scenarios/base/memory.h"

enum {
    CHART_SERIES_MAX = 2
};

/* One that has no place on the axes, such as NaN, breaks the line. */
struct chart_point {
    double x, y;
    double low, high; /* a whisker, if they differ */
};

struct series {
    const char *name; /* for the legend, or NULL */
    struct chart_point *points;
    size_t count;
};

/* The series differ in colour, dash and mark. A chart of one series may use either look. */
struct chart {
    struct arena *arena;
    const char *title;
    const char *note; /* or NULL */
    struct axis x, y;
    struct series series[CHART_SERIES_MAX];
    bool has_lines, has_marks;
    bool is_paired; /* the points at one index are tied together */
    double margin;  /* unless 0, what lies beyond it on `y` is shaded */
};

/* Returns the point, which has no whisker yet. */
struct chart_point *chart_add(struct chart *chart, size_t series, double x, double y);

/* A <figure>, or nothing if no point has a place. */
void chart_write(struct chart *chart, struct text *out);

/* Writes `figures` side by side where there is room, as markup_section() does. */
void chart_section(struct text *out, const char *title, const char *note, struct text *figures);

#include "compare/report/model/chart.h"

#include <math.h>

#define FIGURE_MAX 1e30

struct chart_point *chart_add(struct chart *chart, size_t series, double x, double y)
{
    struct chart_series *own = &chart->series[series];
    own->points = arena_extend(chart->arena, own->points, own->count, sizeof *own->points);
    own->points[own->count] = (struct chart_point){x, y, y, y};
    return &own->points[own->count++];
}

bool chart_axis_accepts(const struct chart_axis *axis, double figure)
{
    return fabs(figure) < FIGURE_MAX && (!axis->is_log || figure > 1 / FIGURE_MAX);
}

bool chart_has_point(const struct chart *chart, size_t series, size_t index)
{
    const struct chart_series *own = &chart->series[series];
    return index < own->count && chart_axis_accepts(&chart->x, own->points[index].x) &&
           chart_axis_accepts(&chart->y, own->points[index].y);
}

bool chart_is_empty(const struct chart *chart)
{
    for (size_t series = 0; series < CHART_SERIES_MAX; series++)
        for (size_t i = 0; i < chart->series[series].count; i++)
            if (chart_has_point(chart, series, i))
                return false;
    return true;
}

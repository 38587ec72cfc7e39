#include "compare/report/write/html/chart.h"

#include <math.h>

#include "compare/report/write/html/axis.h"
#include "compare/report/write/html/markup.h"

/* A chart, with axes that hold all its points. */
struct plot {
    const struct chart *chart;
    struct axis x, y;
};

static double plot_top(const struct plot *plot, double y)
{
    return 100 - axis_percent(&plot->y, y);
}

static struct plot plot_fit(const struct chart *chart)
{
    struct plot plot = {chart, {.kind = chart->x}, {.kind = chart->y}};
    for (size_t k = 0; k < CHART_SERIES_MAX; k++) {
        for (size_t i = 0; i < chart->series[k].count; i++) {
            const struct chart_point *point = &chart->series[k].points[i];
            if (!chart_has_point(chart, k, i))
                continue;
            axis_include(&plot.x, point->x);
            axis_include(&plot.y, point->y);
            axis_include(&plot.y, point->low);
            axis_include(&plot.y, point->high);
        }
    }
    axis_include(&plot.x, chart->x.has_zero ? 0 : NAN);
    axis_include(&plot.y, chart->y.has_zero ? 0 : NAN);
    if (chart->margin != 0)
        axis_include(&plot.y, chart->margin * 1.25);
    axis_choose_ticks(&plot.x);
    axis_choose_ticks(&plot.y);
    return plot;
}

static void upright_write(struct text *out, const char *class, double left, double top,
                          double bottom)
{
    markup(out, "<line class='%s' x1='%.2f%%' x2='%.2f%%' y1='%.2f%%' y2='%.2f%%'/>", class, left,
           left, top, bottom);
}

static void level_write(struct text *out, const char *class, double top)
{
    markup(out, "<line class='%s' x1='0' x2='100%%' y1='%.2f%%' y2='%.2f%%'/>", class, top, top);
}

static void axes_write(const struct plot *plot, struct text *out)
{
    for (size_t i = 0; i < plot->y.tick_count; i++) {
        double tick = plot->y.ticks[i];
        level_write(out, tick == 0 ? "zero" : "rule", plot_top(plot, tick));
        markup(out, "<text class='end' x='-7' y='%.2f%%' dy='4'>%s</text>\n", plot_top(plot, tick),
               axis_label(&plot->y, tick).text);
    }
    for (size_t i = 0; i < plot->x.tick_count; i++) {
        double left = axis_percent(&plot->x, plot->x.ticks[i]);
        bool is_crowded = plot->x.tick_count > (plot->x.kind.unit == AXIS_NINES ? 4U : 5U) && i % 2;
        upright_write(out, "rule", left, 0, 100);
        markup(out, "<text class='%s' x='%.2f%%' y='100%%' dy='18'>%s</text>\n",
               is_crowded ? "spare" : "tick", left, axis_label(&plot->x, plot->x.ticks[i]).text);
    }
    markup(out, "<text x='50%%' y='100%%' dy='36'>%s</text>\n", plot->x.kind.title);
}

static void margin_write(const struct plot *plot, struct text *out)
{
    double top = plot_top(plot, plot->chart->margin);
    bool is_above = plot->chart->margin > 0;
    markup(out, "<rect class='beyond' width='100%%' y='%.2f%%' height='%.2f%%'/>",
           is_above ? 0 : top, is_above ? top : 100 - top);
    level_write(out, "margin", top);
}

/* A path cannot take percentages, so it has a stretched canvas of its own. */
static void line_write(const struct plot *plot, size_t look, struct text *out)
{
    const struct chart_series *series = &plot->chart->series[look];
    markup(out, "<svg viewBox='0 0 100 100' preserveAspectRatio='none'><path class='line' d='");
    for (size_t i = 0; i < series->count; i++)
        if (chart_has_point(plot->chart, look, i))
            markup(out, "%s%.2f %.2f", i && chart_has_point(plot->chart, look, i - 1) ? "L" : "M",
                   axis_percent(&plot->x, series->points[i].x),
                   plot_top(plot, series->points[i].y));
    markup(out, "'/></svg>\n");
}

static void mark_write(size_t look, double left, double top, struct text *out)
{
    if (look)
        markup(out, "<rect class='mark' x='%.2f%%' y='%.2f%%' width='6' height='6'/>", left, top);
    else
        markup(out, "<circle class='mark' cx='%.2f%%' cy='%.2f%%' r='4'/>", left, top);
}

static void series_write(const struct plot *plot, size_t look, struct text *out)
{
    const struct chart_series *series = &plot->chart->series[look];
    markup(out, "<g class='series%zu'>", look);
    if (plot->chart->has_lines && series->count)
        line_write(plot, look, out);
    for (size_t i = 0; i < series->count; i++) {
        const struct chart_point *point = &series->points[i];
        if (!chart_has_point(plot->chart, look, i))
            continue;
        double left = axis_percent(&plot->x, point->x);
        bool is_alone = !chart_has_point(plot->chart, look, i + 1) &&
                        !(i && chart_has_point(plot->chart, look, i - 1));
        if (point->low < point->high)
            upright_write(out, "whisker", left, plot_top(plot, point->high),
                          plot_top(plot, point->low));
        if (plot->chart->has_marks || is_alone)
            mark_write(look, left, plot_top(plot, point->y), out);
    }
    markup(out, "</g>\n");
}

static void ties_write(const struct plot *plot, struct text *out)
{
    const struct chart_series *first = &plot->chart->series[0];
    const struct chart_series *second = &plot->chart->series[1];
    for (size_t i = 0; i < first->count; i++)
        if (chart_has_point(plot->chart, 0, i) && chart_has_point(plot->chart, 1, i))
            upright_write(out, "tie", axis_percent(&plot->x, first->points[i].x),
                          plot_top(plot, first->points[i].y), plot_top(plot, second->points[i].y));
}

static void legend_write(const struct chart *chart, struct text *out)
{
    for (size_t look = 0; look < CHART_SERIES_MAX; look++) {
        if (!chart->series[look].name || chart->series[look].count == 0)
            continue;
        markup(out, "<span class='key'><svg class='series%zu' aria-hidden='true'>", look);
        if (chart->has_lines)
            level_write(out, "line", 50);
        if (chart->has_marks)
            mark_write(look, 50, 50, out);
        markup(out, "</svg>%s</span>", chart->series[look].name);
    }
}

void chart_write(const struct block *block, struct text *out)
{
    const struct chart *chart = &block->chart;
    struct plot plot = plot_fit(chart);
    markup(out, "<figure><figcaption><b>%s</b><span>", block->title);
    legend_write(chart, out);
    markup(out, "</span></figcaption><div class='plot'><svg role='img' aria-label='%s, by %s'>\n",
           block->title, chart->x.title);
    if (chart->margin != 0)
        margin_write(&plot, out);
    axes_write(&plot, out);
    if (chart->is_paired)
        ties_write(&plot, out);
    for (size_t look = 0; look < CHART_SERIES_MAX; look++)
        series_write(&plot, look, out);
    markup(out, "</svg></div><p class='note'>%s</p></figure>\n", block->text);
}

/* Zero is in the middle, and the margin and the interval fit on either side. */
static struct axis interval_axis(const struct interval *interval)
{
    struct axis axis = {.kind.unit = interval->unit};
    axis_include(&axis, isnan(interval->margin) ? 0.1 : fmax(2.5 * interval->margin, 1e-6));
    axis_include(&axis, fabs(interval->change) * 1.15);
    axis_include(&axis, fabs(interval->low) * 1.15);
    axis_include(&axis, fabs(interval->high) * 1.15);
    axis.low = -axis.high;
    return axis;
}

void chart_write_interval(const struct interval *interval, struct text *out)
{
    struct axis axis = interval_axis(interval);
    bool is_left_worse = interval->more_is_better;
    markup(out, "<svg aria-hidden='true'><rect class='track' width='100%%' height='24'/>");
    if (!isnan(interval->margin)) {
        double change = is_left_worse ? -interval->margin : interval->margin;
        double at = axis_percent(&axis, change);
        markup(out,
               "<rect class='beyond' x='%.2f%%' width='%.2f%%' height='24'/>"
               "<line class='margin' x1='%.2f%%' x2='%.2f%%' y2='28'/>"
               "<text class='%s' x='%.2f%%' dx='%s' y='39'>margin %s</text>",
               is_left_worse ? 0 : at, is_left_worse ? at : 100 - at, at, at,
               is_left_worse ? "end" : "start", at, is_left_worse ? "-7" : "7",
               axis_label(&axis, change).text);
    }
    markup(out, "<line class='zero' x1='50%%' x2='50%%' y2='28'/><text x='50%%' y='39'>0</text>");
    if (!isnan(interval->low) && !isnan(interval->high))
        markup(out, "<line class='interval' x1='%.2f%%' x2='%.2f%%' y1='12' y2='12'/>",
               axis_percent(&axis, interval->low), axis_percent(&axis, interval->high));
    markup(out, "<circle class='estimate' cx='%.2f%%' cy='12' r='4.5'/></svg>",
           axis_percent(&axis, interval->change));
}

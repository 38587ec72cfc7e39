#include "compare/report/html/chart.h"

#include "compare/report/html/markup.h"

struct chart_point *chart_add(struct chart *chart, size_t series, double x, double y)
{
    struct series *own = &chart->series[series];
    own->points = arena_extend(chart->arena, own->points, own->count, sizeof *own->points);
    own->points[own->count] = (struct chart_point){x, y, y, y};
    return &own->points[own->count++];
}

static bool point_is_placed(const struct chart *chart, const struct series *series, size_t index)
{
    return index < series->count && axis_accepts(&chart->x, series->points[index].x) &&
           axis_accepts(&chart->y, series->points[index].y);
}

static double chart_top(const struct chart *chart, double y)
{
    return 100 - axis_percent(&chart->y, y);
}

static bool axes_fit(struct chart *chart)
{
    bool has_points = false;
    for (size_t k = 0; k < CHART_SERIES_MAX; k++) {
        const struct series *series = &chart->series[k];
        for (size_t i = 0; i < series->count; i++) {
            if (!point_is_placed(chart, series, i))
                continue;
            has_points = true;
            axis_include(&chart->x, series->points[i].x);
            axis_include(&chart->y, series->points[i].y);
            axis_include(&chart->y, series->points[i].low);
            axis_include(&chart->y, series->points[i].high);
        }
    }
    if (chart->margin != 0)
        axis_include(&chart->y, chart->margin * 1.25);
    axis_settle(&chart->x);
    axis_settle(&chart->y);
    return has_points;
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

static void axes_write(const struct chart *chart, struct text *out)
{
    for (size_t i = 0; i < chart->y.tick_count; i++) {
        double tick = chart->y.ticks[i];
        level_write(out, tick == 0 ? "zero" : "rule", chart_top(chart, tick));
        markup(out, "<text class='end' x='-7' y='%.2f%%' dy='4'>%s</text>\n",
               chart_top(chart, tick), axis_label(&chart->y, tick).text);
    }
    for (size_t i = 0; i < chart->x.tick_count; i++) {
        double left = axis_percent(&chart->x, chart->x.ticks[i]);
        bool is_crowded = chart->x.tick_count > (chart->x.unit == AXIS_NINES ? 4U : 5U) && i % 2;
        upright_write(out, "rule", left, 0, 100);
        markup(out, "<text class='%s' x='%.2f%%' y='100%%' dy='18'>%s</text>\n",
               is_crowded ? "spare" : "tick", left, axis_label(&chart->x, chart->x.ticks[i]).text);
    }
    markup(out, "<text x='50%%' y='100%%' dy='36'>%s</text>\n", chart->x.title);
}

static void margin_write(const struct chart *chart, struct text *out)
{
    double top = chart_top(chart, chart->margin);
    bool is_above = chart->margin > 0;
    markup(out, "<rect class='beyond' width='100%%' y='%.2f%%' height='%.2f%%'/>",
           is_above ? 0 : top, is_above ? top : 100 - top);
    level_write(out, "margin", top);
}

/* A path cannot take percentages, so it has a stretched canvas of its own. */
static void line_write(const struct chart *chart, const struct series *series, struct text *out)
{
    markup(out, "<svg viewBox='0 0 100 100' preserveAspectRatio='none'><path class='line' d='");
    for (size_t i = 0; i < series->count; i++)
        if (point_is_placed(chart, series, i))
            markup(out, "%s%.2f %.2f", i && point_is_placed(chart, series, i - 1) ? "L" : "M",
                   axis_percent(&chart->x, series->points[i].x),
                   chart_top(chart, series->points[i].y));
    markup(out, "'/></svg>\n");
}

static void mark_write(size_t look, double left, double top, struct text *out)
{
    if (look)
        markup(out, "<rect class='mark' x='%.2f%%' y='%.2f%%' width='6' height='6'/>", left, top);
    else
        markup(out, "<circle class='mark' cx='%.2f%%' cy='%.2f%%' r='4'/>", left, top);
}

static void series_write(const struct chart *chart, size_t look, struct text *out)
{
    const struct series *series = &chart->series[look];
    markup(out, "<g class='series%zu'>", look);
    if (chart->has_lines && series->count)
        line_write(chart, series, out);
    for (size_t i = 0; i < series->count; i++) {
        const struct chart_point *point = &series->points[i];
        if (!point_is_placed(chart, series, i))
            continue;
        double left = axis_percent(&chart->x, point->x);
        bool is_alone =
            !point_is_placed(chart, series, i + 1) && !(i && point_is_placed(chart, series, i - 1));
        if (point->low < point->high)
            upright_write(out, "whisker", left, chart_top(chart, point->high),
                          chart_top(chart, point->low));
        if (chart->has_marks || is_alone)
            mark_write(look, left, chart_top(chart, point->y), out);
    }
    markup(out, "</g>\n");
}

static void ties_write(const struct chart *chart, struct text *out)
{
    const struct series *first = &chart->series[0];
    const struct series *second = &chart->series[1];
    for (size_t i = 0; i < first->count; i++)
        if (point_is_placed(chart, first, i) && point_is_placed(chart, second, i))
            upright_write(out, "tie", axis_percent(&chart->x, first->points[i].x),
                          chart_top(chart, first->points[i].y),
                          chart_top(chart, second->points[i].y));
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

void chart_write(struct chart *chart, struct text *out)
{
    if (!axes_fit(chart))
        return;
    markup(out, "<figure><figcaption><b>%s</b><span>", chart->title);
    legend_write(chart, out);
    markup(out, "</span></figcaption><div class='plot'><svg role='img' aria-label='%s, by %s'>\n",
           chart->title, chart->x.title);
    if (chart->margin != 0)
        margin_write(chart, out);
    axes_write(chart, out);
    if (chart->is_paired)
        ties_write(chart, out);
    for (size_t look = 0; look < CHART_SERIES_MAX; look++)
        series_write(chart, look, out);
    markup(out, "</svg></div>");
    if (chart->note)
        markup(out, "<p class='note'>%s</p>", chart->note);
    markup(out, "</figure>\n");
}

void chart_section(struct text *out, const char *title, const char *note, struct text *figures)
{
    struct text body = {0};
    if (figures->length)
        text_format(&body, "<div class='charts'>\n%s</div>\n", figures->bytes);
    text_free(figures);
    markup_section(out, title, note, &body);
}

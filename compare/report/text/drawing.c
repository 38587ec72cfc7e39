#include "compare/report/text/drawing.h"

#include <math.h>
#include <string.h>

#include "compare/judge/figure.h"
#include "compare/report/layout.h"

enum {
    MARGIN_CELLS = 10,
    ZERO_CELL = 3 * MARGIN_CELLS,
    AXIS_CELLS = 7 * MARGIN_CELLS + 1,
    BANDS_MAX = 8,
    BAR_CELLS = 40
};

/* The cell, or -1 or AXIS_CELLS when off the axis. A figure shares the margin's cell only if it is
 * the margin, so that the drawing never disagrees with the verdict. */
static int cell_find(double worsening, double margin)
{
    double margins = worsening == 0 ? 0 : worsening / margin;
    double cell = round(margins * MARGIN_CELLS);
    if (cell == MARGIN_CELLS)
        cell += (margins > 1) - (margins < 1);
    return (int)fmax(-1, fmin(AXIS_CELLS, ZERO_CELL + cell));
}

static int cell_clamp(int cell)
{
    return cell < 0 ? 0 : cell < AXIS_CELLS ? cell : AXIS_CELLS - 1;
}

static void interval_draw(enum metric metric, const struct metric_judgement *judged,
                          struct text *out)
{
    bool is_flipped = metric_info(metric)->more_is_better;
    int first = cell_find(is_flipped ? -judged->high : judged->low, judged->margin);
    int last = cell_find(is_flipped ? -judged->low : judged->high, judged->margin);
    int point = cell_find(is_flipped ? -judged->change : judged->change, judged->margin);
    char axis[AXIS_CELLS + 1] = {0};
    memset(axis, ' ', AXIS_CELLS);
    axis[ZERO_CELL] = ':';
    for (int cell = cell_clamp(first); cell <= cell_clamp(last); cell++)
        axis[cell] = '-';
    axis[ZERO_CELL + MARGIN_CELLS] = '|';
    if (first == cell_clamp(first))
        axis[first] = '[';
    if (last == cell_clamp(last))
        axis[last] = ']';
    if (first == AXIS_CELLS || last < 0)
        memset(last < 0 ? axis : axis + AXIS_CELLS - 2, last < 0 ? '<' : '>', 2);
    if (point == cell_clamp(point))
        axis[point] = '*';
    layout_line(out, 0, "  %-16s %c%s%c", metric_info(metric)->label, first < 0 ? '<' : ' ', axis,
                last == AXIS_CELLS ? '>' : ' ');
}

void drawing_write_intervals(const struct judgement *judgement, struct text *out)
{
    bool has_header = false;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &judgement->metrics[metric];
        if (!judged->is_gated || judged->verdict == METRIC_NOT_MEASURED || isnan(judged->low) ||
            isnan(judged->high) || isnan(judged->change))
            continue;
        if (!has_header) {
            text_add(out, "\n");
            layout_line(out, 0, "  %-16s  %-*s%-*s%-*s%s", "", ZERO_CELL, "better",
                        MARGIN_CELLS - 2, "0", AXIS_CELLS - ZERO_CELL - MARGIN_CELLS - 3, "margin",
                        "worse");
        }
        has_header = true;
        interval_draw(metric, judged, out);
    }
}

/* 1, 2, 5, 10, 20, ... */
static double edge_ns(unsigned step)
{
    static const double leads[] = {1, 2, 5};
    unsigned decade = step / 3;
    return leads[step % 3] * pow(10, decade);
}

static unsigned step_of(uint64_t time_ns)
{
    unsigned step = 0;
    while (edge_ns(step + 1) <= (double)time_ns)
        step++;
    return step;
}

void drawing_write_histogram(const struct distribution *times, struct text *out)
{
    if (times->bin_count == 0)
        return;
    unsigned first = step_of(histogram_bucket_highest(times->bins[0].bucket));
    unsigned last = step_of(histogram_bucket_highest(times->bins[times->bin_count - 1].bucket));
    unsigned stride = (last - first) / BANDS_MAX + 1;
    uint64_t counts[BANDS_MAX] = {0};
    uint64_t most = 0;
    for (size_t i = 0; i < times->bin_count; i++) {
        unsigned band = (step_of(histogram_bucket_highest(times->bins[i].bucket)) - first) / stride;
        counts[band % BANDS_MAX] += times->bins[i].count;
    }
    for (size_t band = 0; band < BANDS_MAX; band++)
        most = counts[band] > most ? counts[band] : most;
    text_add(out, "\n");
    for (unsigned band = 0; most && band <= (last - first) / stride; band++) {
        char bar[BAR_CELLS + 1] = {counts[band] ? '.' : '\0'};
        memset(bar, '#', (size_t)round(BAR_CELLS * (double)counts[band] / (double)most));
        layout_line(out, 0, "  %-8s %7s to %7s %8s  %s", band ? "" : "latency",
                    units_time(edge_ns(first + band * stride)).text,
                    units_time(edge_ns(first + (band + 1) * stride)).text,
                    figure_percent((double)counts[band] / (double)times->count).text, bar);
    }
}

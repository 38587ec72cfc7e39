#include "compare/report/write/drawing.h"

#include <math.h>
#include <string.h>

#include "compare/report/write/layout.h"

enum {
    MARGIN_CELLS = 10,
    ZERO_CELL = 3 * MARGIN_CELLS,
    AXIS_CELLS = 7 * MARGIN_CELLS + 1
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

static void interval_draw(const char *name, const struct interval *interval, struct text *out)
{
    bool is_flipped = interval->more_is_better;
    int first = cell_find(is_flipped ? -interval->high : interval->low, interval->margin);
    int last = cell_find(is_flipped ? -interval->low : interval->high, interval->margin);
    int point = cell_find(is_flipped ? -interval->change : interval->change, interval->margin);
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
    layout_line(out, 0, "  %-16s %c%s%c", name, first < 0 ? '<' : ' ', axis,
                last == AXIS_CELLS ? '>' : ' ');
}

void drawing_write_intervals(const struct table *table, struct text *out)
{
    bool has_header = false;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct row *row = &table->rows[i];
        const struct interval *interval = &row->interval;
        if (row->cells[CHANGE_VERDICT].tone == TONE_INVALID || isnan(interval->margin) ||
            isnan(interval->low) || isnan(interval->high) || isnan(interval->change))
            continue;
        if (!has_header)
            text_format(out, "\n  %-16s  %-*s%-*s%-*s%s\n", "", ZERO_CELL, "better",
                        MARGIN_CELLS - 2, "0", AXIS_CELLS - ZERO_CELL - MARGIN_CELLS - 3, "margin",
                        "worse");
        has_header = true;
        interval_draw(row->cells[CHANGE_NAME].text, interval, out);
    }
}

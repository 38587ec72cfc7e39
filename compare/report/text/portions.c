#include "compare/report/text/portions.h"

#include <math.h>
#include <string.h>

#include "compare/judge/figure.h"
#include "compare/report/cells.h"
#include "compare/report/layout.h"

#define PORTION_ROW "  %-*s %11s %8s %10s %10s %10s %10s  %s"

enum {
    NAME_WIDTH_MIN = 16,
    NAME_WIDTH_MAX = 32,
    ROWS_SHOWN = 12
};

void portions_write_where(const struct breakdown *breakdown, struct text *out)
{
    size_t count = 0;
    for (size_t i = 0; i < breakdown->row_count; i++) {
        const struct breakdown_row *row = &breakdown->rows[i];
        if (row->stands_out && !row->repeats_whole && count++ < ROWS_SHOWN)
            layout_line(out, 4, "  %-26s %10s -> %-10s %9s  %s to %s", row->label,
                        figure_value(row->metric, row->baseline).text,
                        figure_value(row->metric, row->candidate).text,
                        figure_change(row->metric, row->change).text,
                        figure_change(row->metric, row->low).text,
                        figure_change(row->metric, row->high).text);
    }
    if (count > ROWS_SHOWN)
        layout_line(out, 0, "  and %zu more, which --json lists", count - ROWS_SHOWN);
}

static void portion_write(const struct portion *portion, int width, struct text *out)
{
    const char *name = portion->name;
    if (strlen(name) > (size_t)width) {
        layout_line(out, 4, "  %s", name);
        name = "";
    }
    layout_line(out, 4, PORTION_ROW, width, name, units_count(portion->ok).text,
                units_count(portion->failed).text, cells_portion_quantile(portion, 0.5).text,
                cells_portion_quantile(portion, 0.9).text,
                cells_portion_quantile(portion, 0.99).text, cells_portion_quantile(portion, 1).text,
                portion->duration_ns ? cells_stage_rate(portion).text : "");
}

static void table_write(const struct portion *portions, size_t count, bool is_stages,
                        struct text *out)
{
    if (count < 2)
        return;
    size_t shown = is_stages || count <= ROWS_SHOWN ? count : ROWS_SHOWN;
    int width = NAME_WIDTH_MIN;
    for (size_t i = 0; !is_stages && i < shown; i++)
        width = (int)fmax(width, fmin(NAME_WIDTH_MAX, (double)strlen(portions[i].name)));
    text_add(out, "\n");
    layout_line(out, 0, PORTION_ROW, width, is_stages ? "stage" : "request", "ok", "failed", "p50",
                "p90", "p99", "max", is_stages ? "rate" : "");
    for (size_t i = 0; i < shown; i++)
        portion_write(&portions[i], width, out);
    if (shown < count)
        layout_line(out, 0, "  and %zu more, which --json lists", count - shown);
}

void portions_write_run(const struct breakdown *breakdown, struct text *out)
{
    table_write(breakdown->requests[0], breakdown->request_count, false, out);
    table_write(breakdown->stages[0], breakdown->stage_count, true, out);
}

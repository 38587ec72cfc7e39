#include "compare/report/portions.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "compare/judge/evidence.h"
#include "compare/judge/figure.h"
#include "compare/report/layout.h"

#define PORTION_ROW "  %-*s %11s %8s %10s %10s %10s %10s  %s"

enum {
    NAME_WIDTH_MIN = 16,
    NAME_WIDTH_MAX = 32,
    ROWS_SHOWN = 12
};

struct quantity portion_quantile(const struct portion *portion, double quantile)
{
    bool is_bound = quantile_is_among_timeouts(quantile, portion->latency.count, portion->timeouts);
    struct quantity figure;
    snprintf(figure.text, sizeof figure.text, "%s%.28s", is_bound ? ">=" : "",
             units_time(distribution_quantile(&portion->latency, quantile)).text);
    return figure;
}

struct quantity portion_rate(const struct portion *stage)
{
    struct quantity figure = figure_value(METRIC_THROUGHPUT, stage->to_rate);
    if (stage->from_rate != stage->to_rate)
        snprintf(figure.text, sizeof figure.text, "%.12s to %.14s",
                 units_number(stage->from_rate).text,
                 figure_value(METRIC_THROUGHPUT, stage->to_rate).text);
    return figure;
}

void portions_write_where(const struct breakdown *breakdown, struct text *out)
{
    size_t count = 0;
    for (size_t i = 0; i < breakdown->row_count; i++) {
        const struct breakdown_row *row = &breakdown->rows[i];
        if (row->stands_out && count++ < ROWS_SHOWN)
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
                units_count(portion->failed).text, portion_quantile(portion, 0.5).text,
                portion_quantile(portion, 0.9).text, portion_quantile(portion, 0.99).text,
                portion_quantile(portion, 1).text,
                portion->duration_ns ? portion_rate(portion).text : "");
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

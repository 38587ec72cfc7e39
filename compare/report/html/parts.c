#include "compare/judge/breakdown.h"
#include "compare/judge/figure.h"
#include "compare/report/cells.h"
#include "compare/report/html/sections.h"

static void changes_write(const struct breakdown *breakdown, bool has_unequal_work,
                          struct text *out)
{
    static const char *const headings[] = {"", "baseline", "candidate", "change", "95% interval"};
    struct text body = {0};
    struct rows grid = {.out = &body, .headings = headings, .count = COUNT_OF(headings)};
    for (size_t i = 0; i < breakdown->row_count; i++) {
        const struct breakdown_row *row = &breakdown->rows[i];
        bool is_by_request =
            row->dimension == DIMENSION_REQUEST || row->dimension == DIMENSION_REQUEST_ERRORS;
        if (is_by_request && breakdown->request_count == 1)
            continue;
        grid_cell(&grid, row->label);
        if (row->stands_out) {
            markup(&body, " ");
            markup_badge(&body, TONE_PLAIN, "\u25c6 stands out");
        }
        grid_cell(&grid, bound_figure(row->metric, row->baseline, false).text);
        grid_cell(&grid, bound_figure(row->metric, row->candidate, false).text);
        grid_cell(&grid, figure_change(row->metric, row->change).text);
        grid_next(&grid);
        interval_describe(row->metric, row->low, row->high, &body);
    }
    grid_end(&grid);
    if (grid.cells && has_unequal_work)
        markup(&body,
               "<p class='note'>The error rates differ, so the arms did different work.</p>");
    markup_section(out, "Where the change lives",
                   "Descriptive: no verdict rests on these rows. One stands out when it changed by "
                   "more than the others of its kind.",
                   &body);
}

static void portion_row(struct rows *grid, const struct portion *portion, const char *arm_name)
{
    static const double quantiles[] = {0.5, 0.99, 1};
    const double times_ns[] = {portion->p50_ns, portion->p99_ns, portion->max_ns};
    grid_cell(grid, portion->name);
    markup(grid->out, " <small>%s</small> ", arm_name);
    if (portion->duration_ns)
        markup(grid->out, "<small>%s for %s</small> ", cells_stage_rate(portion).text,
               units_time((double)portion->duration_ns).text);
    if (portion->is_unsustained)
        markup_badge(grid->out, TONE_VOID, "not sustained");
    grid_cell(grid, units_count(portion->ok).text);
    grid_cell(grid, units_count(portion->failed).text);
    grid_cell(grid, figure_percent(portion->error_rate).text);
    for (size_t i = 0; i < COUNT_OF(quantiles); i++) {
        bool is_bound =
            quantile_is_among_timeouts(quantiles[i], portion->latency.count, portion->timeouts);
        grid_cell(grid, bound_figure(METRIC_LATENCY_P50, times_ns[i], is_bound).text);
    }
}

static void portions_write(const struct result_case *source, const char *title,
                           struct portion *const portions[ARMS_MAX], size_t count, struct text *out)
{
    static const char *const headings[] = {"", "ok", "failed", "error rate", "p50", "p99", "max"};
    struct text body = {0};
    struct rows grid = {.out = &body, .headings = headings, .count = COUNT_OF(headings)};
    for (size_t i = 0; i < count; i++)
        for (size_t arm = 0; arm < source->arm_count; arm++)
            portion_row(&grid, &portions[arm][i],
                        source->arm_count > 1 ? source->arms[arm].name : NULL);
    grid_end(&grid);
    markup_section(out, title, "Descriptive: all rounds pooled.", &body);
}

void html_parts(const struct subject *subject, struct text *out)
{
    if (subject->judgement->rounds == 0)
        return;
    struct breakdown breakdown;
    breakdown_make(&breakdown, subject->source, subject->judgement);
    changes_write(&breakdown, subject->judgement->has_unequal_work, out);
    if (breakdown.request_count > 1)
        portions_write(subject->source, "By request", breakdown.requests, breakdown.request_count,
                       out);
    portions_write(subject->source, "By stage", breakdown.stages, breakdown.stage_count, out);
    breakdown_free(&breakdown);
}

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compare/judge/figure.h"
#include "compare/report/html/sections.h"

static bool metric_has_column(const struct subject *subjects, size_t count, enum metric metric)
{
    for (size_t i = 0; i < count; i++) {
        const struct metric_judgement *judged = &subjects[i].judgement->metrics[metric];
        if (judged->verdict != METRIC_NOT_MEASURED &&
            (judged->is_gated || judged->has_limit || metric <= METRIC_CPU_PER_REQUEST ||
             metric == METRIC_LATENCY_P99))
            return true;
    }
    return false;
}

static void case_row(struct rows *grid, const struct subject *subject, size_t number,
                     const enum metric *metrics)
{
    grid_next(grid);
    markup(grid->out, "<a href='#case-%zu'>%zu. %s</a>", number, number, subject->source->name);
    for (size_t i = 0; i + 2 < grid->count; i++) {
        const struct metric_judgement *judged = &subject->judgement->metrics[metrics[i]];
        struct quantity cell = subject->source->arm_count > 1
                                   ? figure_change(metrics[i], judged->change)
                                   : subject_figure(subject, metrics[i], 0);
        grid_next(grid);
        if (metric_fails_gate(judged) || judged->limit_met == TARGET_MISSED)
            markup_badge(grid->out, TONE_BAD, cell.text);
        else
            markup(grid->out, "%s", cell.text);
    }
    grid_next(grid);
    subject_badge(subject, grid->out);
}

/* Cases make a curve when each has a rate of its own and nothing else tells them apart. */
static bool cases_differ_in_rate(const struct subject *subjects, size_t count)
{
    const struct pairs *first = &subjects->source->params;
    size_t varying = 0;
    for (size_t k = 0; k < first->count; k++) {
        bool varies = false;
        for (size_t i = 1; i < count; i++) {
            const char *value = pairs_find(&subjects[i].source->params, first->items[k].key);
            varies |= !value || !first->items[k].value || strcmp(value, first->items[k].value) != 0;
        }
        varying += varies;
    }
    for (size_t i = 0; i < count; i++) {
        const struct plan *plan = &subjects[i].source->plan;
        if (!(plan->rate > 0) || plan->rate_from_pilot || !plan->phases[PHASE_EQUAL_LOAD].is_run)
            return false;
        for (size_t k = 0; k < i; k++)
            if (subjects[k].source->plan.rate == plan->rate)
                return false;
    }
    return varying <= 1;
}

static int point_order(const void *left, const void *right)
{
    double gap = ((const struct chart_point *)left)->x - ((const struct chart_point *)right)->x;
    return (gap > 0) - (gap < 0);
}

static struct chart cases_chart(const struct subject *subjects, const char *title, bool is_by_rate)
{
    struct chart chart = subject_chart(subjects, title);
    chart.x = is_by_rate ? (struct axis){.unit = AXIS_RATE, .title = "offered rate"}
                         : (struct axis){.unit = AXIS_ORDINAL, .title = "case"};
    chart.has_marks = true;
    axis_include(&chart.y, 0);
    return chart;
}

static void values_chart(const struct subject *subjects, size_t count, enum metric metric,
                         bool is_by_rate, struct text *out)
{
    struct chart chart = cases_chart(subjects, metric_info(metric)->label, is_by_rate);
    chart.y.unit = axis_unit_of(metric);
    if (metric_info(metric)->quantile > 0)
        chart.y = (struct axis){.unit = AXIS_NS, .is_log = true};
    chart.has_lines = is_by_rate;
    chart.is_paired = !is_by_rate;
    for (size_t i = 0; i < count; i++) {
        for (size_t arm = 0; arm < subjects[i].source->arm_count; arm++) {
            const struct metric_arm *figures = &subjects[i].judgement->metrics[metric].arms[arm];
            chart_add(&chart, arm, is_by_rate ? subjects[i].source->plan.rate : (double)i + 1,
                      figures->value);
            if (figures->is_lower_bound)
                chart.note = "Some of these figures are only lower bounds.";
        }
    }
    for (size_t arm = 0; arm < ARMS_MAX && chart.series[arm].count; arm++)
        qsort(chart.series[arm].points, chart.series[arm].count, sizeof(struct chart_point),
              point_order);
    chart_write(&chart, out);
}

static void changes_chart(const struct subject *subjects, size_t count, enum metric metric,
                          bool is_by_rate, struct text *out)
{
    const char *title = arena_format(subjects->arena, "change in %s", metric_info(metric)->label);
    struct chart chart = cases_chart(subjects, title, is_by_rate);
    chart.y.unit = metric == METRIC_ERROR_RATE ? AXIS_DIFFERENCE : AXIS_CHANGE;
    chart.series[ARM_CANDIDATE].name = NULL;
    double margin = subjects->judgement->metrics[metric].margin;
    bool shares_margin = true;
    for (size_t i = 0; i < count; i++) {
        const struct metric_judgement *judged = &subjects[i].judgement->metrics[metric];
        double x = is_by_rate ? subjects[i].source->plan.rate : (double)i + 1;
        struct chart_point *point = chart_add(&chart, ARM_CANDIDATE, x, judged->change);
        point->low = judged->low;
        point->high = judged->high;
        shares_margin &= judged->margin == margin;
    }
    chart.margin = shares_margin ? margin_change(metric, margin) : 0;
    chart.note = chart.margin != 0 ? "With intervals. The shaded part is beyond the margin."
                                   : "With intervals.";
    chart_write(&chart, out);
}

void html_cases(const struct subject *subjects, size_t count, struct text *out)
{
    const char *headings[METRIC_COUNT + 2] = {"case"};
    enum metric metrics[METRIC_COUNT] = {0};
    size_t columns = 0;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (metric_has_column(subjects, count, metric)) {
            metrics[columns++] = metric;
            headings[columns] = metric_info(metric)->label;
        }
    }
    headings[columns + 1] = "verdict";
    struct text body = {0};
    struct rows grid = {.out = &body, .headings = headings, .count = columns + 2};
    for (size_t i = 0; i < count; i++)
        case_row(&grid, &subjects[i], i + 1, metrics);
    grid_end(&grid);
    bool compares = subjects->source->arm_count > 1;
    markup_section(out, "Cases", compares ? "Changes from baseline to candidate." : NULL, &body);

    bool is_by_rate = cases_differ_in_rate(subjects, count);
    for (size_t i = 0; i < columns; i++) {
        values_chart(subjects, count, metrics[i], is_by_rate, &body);
        if (compares)
            changes_chart(subjects, count, metrics[i], is_by_rate, &body);
    }
    chart_section(out, "Across cases", NULL, &body);
}

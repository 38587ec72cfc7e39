#include <math.h>

#include "compare/report/html/sections.h"

enum {
    CURVE_STEPS = 160
};

/* It ends where one request is left, since the sample says nothing of rarer ones. */
static void curve_add(struct chart *chart, size_t series, const struct distribution *times)
{
    if (times->count == 0)
        return;
    double last = log10((double)times->count);
    for (int step = 0; step <= CURVE_STEPS; step++) {
        double nines = last * step / CURVE_STEPS;
        double quantile = step == CURVE_STEPS ? 1 : 1 - pow(10, -nines);
        chart_add(chart, series, nines, distribution_quantile(times, quantile));
    }
}

static void times_row(struct rows *grid, const char *label, const struct distribution *times,
                      uint64_t timeouts)
{
    static const double quantiles[] = {0.5, 0.9, 0.99, 0.999, 1};
    if (times->count == 0)
        return;
    double mean_ns = (double)times->sum_ns / (double)times->count;
    grid_cell(grid, label);
    grid_cell(grid, bound_figure(METRIC_LATENCY_P50, mean_ns, timeouts > 0).text);
    for (size_t i = 0; i < COUNT_OF(quantiles); i++) {
        bool is_bound = quantile_is_among_timeouts(quantiles[i], times->count, timeouts);
        double time_ns = distribution_quantile(times, quantiles[i]);
        grid_cell(grid, bound_figure(METRIC_LATENCY_P50, time_ns, is_bound).text);
    }
}

static void times_write(const struct subject *subject, struct text *out)
{
    static const char *const headings[] = {"", "mean", "p50", "p90", "p99", "p99.9", "max"};
    const struct result_case *source = subject->source;
    const struct arm_summary *arms = subject->judgement->arms;
    struct rows grid = {.out = out, .headings = headings, .count = COUNT_OF(headings)};
    for (size_t arm = 0; arm < source->arm_count; arm++)
        times_row(&grid, source->arm_count > 1 ? source->arms[arm].name : "latency",
                  &arms[arm].latency, arms[arm].latency_timeouts);
    if (source->arm_count == 1 && subject->evidence.cost_phase == PHASE_EQUAL_LOAD) {
        times_row(&grid, "service time", &arms->service, 0);
        times_row(&grid, "driver's lag", &arms->send_lag, 0);
    }
    grid_end(&grid);
}

void html_latency(const struct subject *subject, struct text *out)
{
    struct chart chart = subject_chart(subject, "latency");
    chart.x = (struct axis){.unit = AXIS_NINES, .title = "percentile"};
    chart.y = (struct axis){.unit = AXIS_NS, .is_log = true};
    chart.has_lines = true;
    for (size_t arm = 0; arm < subject->source->arm_count; arm++) {
        const struct arm_summary *summary = &subject->judgement->arms[arm];
        curve_add(&chart, arm, &summary->latency);
        if (summary->latency_timeouts)
            chart.note = "Timeouts count at the time they were given up, so the tail is a lower "
                         "bound (\u2265).";
    }
    struct text body = {0};
    chart_write(&chart, &body);
    times_write(subject, &body);
    const char *note = arena_format(
        subject->arena,
        "%s Both axes are logarithmic, and the far end rests on a few requests. These "
        "figures pool all rounds, so they may differ from the averages of rounds above.",
        subject->evidence.cost_phase == PHASE_EQUAL_LOAD
            ? "At a set rate, from when each request was due."
            : "At saturation, where a slow reply holds back the next request.");
    markup_section(out, "Latency by percentile", note, &body);
}

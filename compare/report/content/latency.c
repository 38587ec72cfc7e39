/* How latency is distributed: as percentiles, as a histogram and as a curve. */
#include <math.h>
#include <string.h>

#include "compare/judge/figure.h"
#include "compare/report/content/sections.h"
#include "compare/report/content/words.h"

enum {
    CURVE_STEPS = 160,
    BANDS_MAX = 8,
    BAR_CELLS = 40
};

/* It ends where one request is left, since the sample says nothing of rarer ones. */
static void curve_add(struct chart *chart, size_t series, const struct distribution *times)
{
    double last = log10((double)times->count);
    for (int step = 0; times->count && step <= CURVE_STEPS; step++) {
        double nines = last * step / CURVE_STEPS;
        double quantile = step == CURVE_STEPS ? 1 : 1 - pow(10, -nines);
        chart_add(chart, series, nines, distribution_quantile(times, quantile));
    }
}

static void curves_add(struct block *section, const struct case_view *view)
{
    struct block *block = arms_chart_add(section, view->source, "latency",
                                         (struct chart_axis){AXIS_NINES, .title = "percentile"},
                                         (struct chart_axis){AXIS_NS, .is_log = true});
    block->chart.has_lines = true;
    for (size_t arm = 0; arm < view->source->arm_count; arm++) {
        curve_add(&block->chart, arm, &view->judgement->arms[arm].latency);
        if (view->judgement->arms[arm].latency_timeouts)
            block->text = "Timeouts count at the time they were given up, so the tail is a lower "
                          "bound (>=).";
    }
}

static void times_add(struct block *table, const char *label, const struct distribution *times,
                      uint64_t timeouts)
{
    static const double quantiles[] = {0.5, 0.9, 0.99, 0.999, 1};
    if (times->count == 0)
        return;
    double mean_ns = (double)times->sum_ns / (double)times->count;
    TABLE_ADD(table, label, words_figure(METRIC_LATENCY_P50, mean_ns, timeouts > 0).text);
    for (size_t i = 0; i < COUNT_OF(quantiles); i++)
        TABLE_ADD(table, words_quantile(times, timeouts, quantiles[i]).text);
}

/* 1, 2, 5, 10, 20, ... */
static double edge_ns(unsigned step)
{
    static const double leads[] = {1, 2, 5};
    unsigned decade = step / 3;
    return leads[step % 3] * pow(10, decade);
}

/* The step of the highest edge at or below a bin. */
static unsigned bin_step(const struct bin *bin)
{
    unsigned step = 0;
    while (edge_ns(step + 1) <= (double)histogram_bucket_highest(bin->bucket))
        step++;
    return step;
}

/* Counts in a few bands, whose edges are round times. */
static void bands_add(struct block *section, const struct distribution *times)
{
    static const struct column columns[] = {{.is_left = true, .width = 8},
                                            {.width = 7},
                                            {.width = 7, .gap = " to "},
                                            {.width = 8},
                                            {.is_left = true}};
    if (times->bin_count == 0)
        return;
    struct block *table = block_add_table(section, TABLE_LIST, columns, COUNT_OF(columns));
    table->only = MEDIUM_TERMINAL;
    unsigned first = bin_step(times->bins);
    unsigned last = bin_step(&times->bins[times->bin_count - 1]);
    unsigned stride = (last - first) / BANDS_MAX + 1;
    uint64_t counts[BANDS_MAX] = {0};
    uint64_t most = 0;
    for (size_t i = 0; i < times->bin_count; i++)
        counts[(bin_step(&times->bins[i]) - first) / stride % BANDS_MAX] += times->bins[i].count;
    for (size_t band = 0; band < BANDS_MAX; band++)
        most = counts[band] > most ? counts[band] : most;
    for (unsigned band = 0; most && band <= (last - first) / stride; band++) {
        char bar[BAR_CELLS + 1] = {counts[band] ? '.' : '\0'};
        memset(bar, '#', (size_t)round(BAR_CELLS * (double)counts[band] / (double)most));
        TABLE_ADD(table, band ? "" : "latency", units_time(edge_ns(first + band * stride)).text,
                  units_time(edge_ns(first + (band + 1) * stride)).text,
                  figure_percent((double)counts[band] / (double)times->count).text, bar);
    }
}

void section_add_latency(struct block *answer, const struct case_view *view)
{
    static const struct column columns[] = {{"", .is_left = true, .width = 16},
                                            {"mean", .width = 10},
                                            {"p50", .width = 10},
                                            {"p90", .width = 10},
                                            {"p99", .width = 10},
                                            {"p99.9", .width = 10},
                                            {"max", .width = 10}};
    const struct result_case *source = view->source;
    const struct arm_summary *arms = view->judgement->arms;
    struct block *section = block_add_section(answer, "Latency by percentile", NULL, NULL);
    section->text = arena_format(
        answer->arena,
        "%s Both axes are logarithmic, and the far end rests on a few requests. These figures pool "
        "all rounds, so they may differ from the averages of rounds above.",
        view->evidence.cost_phase == PHASE_EQUAL_LOAD
            ? "At a set rate, from when each request was due."
            : "At saturation, where a slow reply holds back the next request.");
    curves_add(section, view);
    struct block *table = block_add_table(section, TABLE_GRID, columns, COUNT_OF(columns));
    for (size_t arm = 0; arm < source->arm_count; arm++)
        times_add(table, source->arm_count > 1 ? source->arms[arm].name : "latency",
                  &arms[arm].latency, arms[arm].latency_timeouts);
    if (source->arm_count > 1) {
        section->only = MEDIUM_PAGE;
    } else if (arms->latency.count) {
        if (source->plan.phases[PHASE_EQUAL_LOAD].is_run) {
            times_add(table, "service time", &arms->service, 0);
            times_add(table, "driver's lag", &arms->send_lag, 0);
        }
        times_add(table, "connect", &arms->connect, 0);
        times_add(table, "TLS handshake", &arms->handshake, 0);
        bands_add(section, &arms->latency);
    }
}

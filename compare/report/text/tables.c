#include "compare/report/text/tables.h"

#include <math.h>
#include <string.h>

#include "compare/judge/evidence.h"
#include "compare/judge/figure.h"
#include "compare/report/cells.h"
#include "compare/report/layout.h"

#define COMPARISON_ROW "  %-16s %10s %10s %9s  %-23s %6s  %s"
#define TIMES_ROW "  %-16s %10s %10s %10s %10s %10s %10s"

enum {
    ROW_INDENT = 19
};

static void comparison_row(const struct judgement *judgement, enum metric metric, struct text *out)
{
    const struct metric_judgement *judged = &judgement->metrics[metric];
    struct text interval = {0};
    if (!isnan(judged->low))
        text_format(&interval, "%s to %s", figure_change(metric, judged->low).text,
                    figure_change(metric, judged->high).text);
    layout_line(out, ROW_INDENT, COMPARISON_ROW, metric_info(metric)->label,
                cells_arm_figure(judgement, metric, ARM_BASELINE).text,
                cells_arm_figure(judgement, metric, ARM_CANDIDATE).text,
                figure_change(metric, judged->change).text, text_string(&interval),
                judged->is_gated ? figure_margin(metric, judged->margin).text : "",
                cells_verdict_word(judged));
    text_free(&interval);
}

/* One note for each reason, naming the metrics that share it. */
static void reasons_write(const struct judgement *judgement, struct text *out)
{
    bool is_told[METRIC_COUNT] = {0};
    for (enum metric first = 0; first < METRIC_COUNT; first++) {
        const char *reason = judgement->metrics[first].reason;
        struct text labels = {0};
        size_t sharing = 0;
        for (enum metric metric = first; reason && metric < METRIC_COUNT; metric++) {
            const struct metric_judgement *judged = &judgement->metrics[metric];
            if (is_told[metric] || !cells_show_metric(judged, metric) || !judged->reason ||
                strcmp(judged->reason, reason) != 0)
                continue;
            is_told[metric] = true;
            if (sharing++ == 0 || judged->is_gated)
                text_format(&labels, "%s%s", labels.length ? ", " : "", metric_info(metric)->label);
        }
        if (labels.length)
            layout_line(out, 4, "  * %s: %s", labels.bytes, reason);
        text_free(&labels);
    }
    const char *scope = judgement->metrics[METRIC_ERROR_RATE].scope;
    if (scope)
        layout_line(out, 4, "  * error rate: %s, the worse of the two phases", scope);
}

void tables_write_comparison(const struct judgement *judgement, struct text *out)
{
    if (judgement->rounds == 0)
        return;
    text_add(out, "\n");
    layout_line(out, 0, COMPARISON_ROW, "", "baseline", "candidate", "change", "interval", "margin",
                "verdict");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (cells_show_metric(&judgement->metrics[metric], metric))
            comparison_row(judgement, metric, out);
    reasons_write(judgement, out);
}

static void rounds_row(const struct judgement *judgement, enum metric metric, struct text *out)
{
    struct text row = {0};
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        const struct metric_arm *figures = &judgement->metrics[metric].arms[arm];
        if (!isnan(figures->median))
            text_format(&row, " %10s %10s %10s    ", figure_value(metric, figures->min).text,
                        figure_value(metric, figures->median).text,
                        figure_value(metric, figures->max).text);
    }
    if (row.length)
        layout_line(out, ROW_INDENT, "  %-16s%s", metric_info(metric)->label, row.bytes);
    text_free(&row);
}

void tables_write_rounds(const struct judgement *judgement, const struct result_case *source,
                         struct text *out)
{
    if (judgement->rounds < 2)
        return;
    text_add(out, "\n");
    if (source->arm_count > 1)
        layout_line(out, 0, "  %-14s %12s %10s %10s  %13s %10s %10s", "over rounds", "baseline min",
                    "median", "max", "candidate min", "median", "max");
    else
        layout_line(out, 0, "  %-16s %10s %10s %10s", "over rounds", "min", "median", "max");
    rounds_row(judgement, METRIC_THROUGHPUT, out);
    const struct metric_arm *errors = judgement->metrics[METRIC_ERROR_RATE].arms;
    if (errors[0].max > 0 || errors[1].max > 0)
        rounds_row(judgement, METRIC_ERROR_RATE, out);
    rounds_row(judgement, METRIC_CPU_PER_REQUEST, out);
}

static void times_row(const char *label, const struct distribution *times, uint64_t timeouts,
                      struct text *out)
{
    static const double quantiles[] = {0.5, 0.9, 0.99, 0.999, 1};
    if (times->count == 0)
        return;
    struct quantity cells[COUNT_OF(quantiles)];
    for (size_t i = 0; i < COUNT_OF(quantiles); i++)
        cells[i] =
            cells_bounded_figure(METRIC_LATENCY_P50, distribution_quantile(times, quantiles[i]),
                                 quantile_is_among_timeouts(quantiles[i], times->count, timeouts));
    double mean_ns = (double)times->sum_ns / (double)times->count;
    layout_line(out, ROW_INDENT, TIMES_ROW, label,
                cells_bounded_figure(METRIC_LATENCY_P50, mean_ns, timeouts > 0).text, cells[0].text,
                cells[1].text, cells[2].text, cells[3].text, cells[4].text);
}

static void times_write(const struct arm_summary *summary, const struct result_case *source,
                        struct text *out)
{
    if (summary->latency.count == 0)
        return;
    text_add(out, "\n");
    layout_line(out, 0, TIMES_ROW, "", "mean", "p50", "p90", "p99", "p99.9", "max");
    times_row("latency", &summary->latency, summary->latency_timeouts, out);
    if (source->plan.phases[PHASE_EQUAL_LOAD].is_run) {
        times_row("service time", &summary->service, 0, out);
        times_row("driver's lag", &summary->send_lag, 0, out);
    }
    times_row("connect", &summary->connect, 0, out);
    times_row("TLS handshake", &summary->handshake, 0, out);
}

static void requests_write(const struct arm_summary *summary, struct text *out)
{
    const struct outcomes *outcomes = &summary->counts.outcomes;
    struct text line = {0};
    text_format(&line, "%s ok, %s failed", units_count(outcomes->ok).text,
                units_count(outcomes_failed(outcomes)).text);
    if (outcomes_unsent(outcomes))
        text_format(&line, ", %s unsent", units_count(outcomes_unsent(outcomes)).text);
    for (size_t i = 0; i < summary->status_count; i++)
        text_format(&line, "%s%u x %s", i ? ", " : "; statuses ", summary->statuses[i].status,
                    units_count(summary->statuses[i].replies).text);
    layout_line(out, ROW_INDENT, "  %-16s %s", "requests", line.bytes);
    text_free(&line);
}

void tables_write_run(const struct judgement *judgement, const struct result_case *source,
                      struct text *out)
{
    const struct arm_summary *summary = &judgement->arms[0];
    const struct outcomes *outcomes = &summary->counts.outcomes;
    if (outcomes_scheduled(outcomes) == 0)
        return;
    text_add(out, "\n");
    requests_write(summary, out);
    if (summary->throughput > 0) {
        double bytes = (double)outcomes->body_bytes / (double)outcomes->ok;
        layout_line(out, ROW_INDENT, "  %-16s %s, with %s/s of bodies", "throughput",
                    cells_arm_figure(judgement, METRIC_THROUGHPUT, 0).text,
                    units_size(bytes * summary->throughput).text);
    }
    for (enum metric metric = METRIC_ERROR_RATE; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &judgement->metrics[metric];
        if (cells_show_metric(judged, metric) && metric_info(metric)->quantile == 0)
            layout_line(out, ROW_INDENT, "  %-16s %s", metric_info(metric)->label,
                        judged->verdict == METRIC_MEASURED
                            ? cells_arm_figure(judgement, metric, 0).text
                            : "not measured");
    }
    times_write(summary, source, out);
}

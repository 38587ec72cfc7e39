#include "compare/report/markdown/tables.h"

#include <math.h>
#include <stdio.h>

#include "compare/judge/figure.h"
#include "compare/report/cells.h"
#include "compare/report/markdown/markup.h"
#include "compare/report/sweep.h"

static struct quantity interval_describe(enum metric metric, double low, double high)
{
    struct quantity figure = {"-"};
    if (!isnan(low))
        snprintf(figure.text, sizeof figure.text, "%.13s to %.13s", figure_change(metric, low).text,
                 figure_change(metric, high).text);
    return figure;
}

static void row_write(const char *name, const struct quantity *figures, size_t count,
                      const char *note, struct text *out)
{
    markdown_wrap(out, "| ", *name ? name : "-", " ");
    for (size_t i = 0; i < count; i++)
        markdown_wrap(out, "| ", figures[i].text[0] ? figures[i].text : "-", " ");
    markdown_row(out, &note, note != NULL);
}

void markdown_write_sweep(const struct result *result, const struct judgement *judgements,
                          struct text *out)
{
    enum metric columns[SWEEP_COLUMNS_MAX];
    size_t count = sweep_choose_columns(result, judgements, columns);
    text_add(out, "\n| case |");
    for (size_t i = 0; i < count; i++)
        text_format(out, " %s |", metric_info(columns[i])->label);
    text_add(out, " verdict |\n|---|");
    for (size_t i = 0; i < count; i++)
        text_add(out, "--:|");
    text_add(out, "---|\n");
    for (size_t i = 0; i < result->case_count; i++) {
        const struct judgement *judgement = &judgements[i];
        struct quantity figures[SWEEP_COLUMNS_MAX];
        for (size_t k = 0; k < count; k++)
            figures[k] = result->cases[i].arm_count > 1
                             ? figure_change(columns[k], judgement->metrics[columns[k]].change)
                             : cells_arm_figure(judgement, columns[k], 0);
        row_write(result->cases[i].name, figures, count, cells_case_word(judgement), out);
    }
}

static void changes_write(const struct judgement *judgement, struct text *out)
{
    text_add(out, "\n| metric | baseline | candidate | change | interval | margin | verdict |\n"
                  "|---|--:|--:|--:|--:|--:|---|\n");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &judgement->metrics[metric];
        if (!cells_show_metric(judged, metric))
            continue;
        struct quantity figures[] = {cells_arm_figure(judgement, metric, ARM_BASELINE),
                                     cells_arm_figure(judgement, metric, ARM_CANDIDATE),
                                     figure_change(metric, judged->change),
                                     interval_describe(metric, judged->low, judged->high),
                                     figure_margin(metric, judged->margin)};
        row_write(metric_info(metric)->label, figures, COUNT_OF(figures),
                  cells_verdict_word(judged), out);
    }
    text_add(out, "\nRows without a margin are descriptive.");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &judgement->metrics[metric];
        if (judged->reason && cells_show_metric(judged, metric)) {
            text_format(out, "\n- %s", metric_info(metric)->label);
            markdown_wrap(out, ": ", judged->reason, "");
        }
    }
    markdown_wrap(out, "\n- error rate: ", judgement->metrics[METRIC_ERROR_RATE].scope,
                  ", the worse of the two phases");
    text_add(out, "\n");
}

static void lone_arm_write(const struct judgement *judgement, struct text *out)
{
    text_add(out, "\n| metric | value |\n|---|--:|\n");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        struct quantity figure = cells_arm_figure(judgement, metric, 0);
        if (cells_show_metric(&judgement->metrics[metric], metric))
            row_write(metric_info(metric)->label, &figure, 1, NULL, out);
    }
}

static void where_write(const struct breakdown *breakdown, struct text *out)
{
    const char *header = "\n**Where** (descriptive: what changed by more than the rest)\n\n"
                         "| part | baseline | candidate | change | 95% interval |\n"
                         "|---|--:|--:|--:|--:|\n";
    for (size_t i = 0; i < breakdown->row_count; i++) {
        const struct breakdown_row *row = &breakdown->rows[i];
        if (!row->stands_out || row->repeats_whole)
            continue;
        text_add(out, header);
        header = "";
        struct quantity figures[] = {figure_value(row->metric, row->baseline),
                                     figure_value(row->metric, row->candidate),
                                     figure_change(row->metric, row->change),
                                     interval_describe(row->metric, row->low, row->high)};
        row_write(row->label, figures, COUNT_OF(figures), NULL, out);
    }
}

static void portions_write(const struct portion *portions, size_t count, const char *title,
                           bool has_rates, struct text *out)
{
    if (count < 2)
        return;
    text_format(out, "\n| %s | ok | failed | p50 | p90 | p99 | max |%s\n", title,
                has_rates ? " rate |" : "");
    text_format(out, "|---|--:|--:|--:|--:|--:|--:|%s\n", has_rates ? "--:|" : "");
    for (size_t i = 0; i < count; i++) {
        const struct portion *portion = &portions[i];
        struct quantity figures[] = {units_count(portion->ok),
                                     units_count(portion->failed),
                                     cells_portion_quantile(portion, 0.5),
                                     cells_portion_quantile(portion, 0.9),
                                     cells_portion_quantile(portion, 0.99),
                                     cells_portion_quantile(portion, 1),
                                     cells_stage_rate(portion)};
        row_write(portion->name, figures, COUNT_OF(figures) - !has_rates, NULL, out);
    }
}

static void runs_write(const struct judgement *judgement, const struct result_case *source,
                       struct text *out)
{
    text_format(out, "\n**Runs** (%zu round%s)\n\n| metric | arm | min | median | max |\n",
                judgement->rounds, figure_plural(judgement->rounds));
    text_add(out, "|---|---|--:|--:|--:|\n");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &judgement->metrics[metric];
        if (metric > METRIC_CPU_PER_REQUEST && !judged->is_gated && !judged->has_limit)
            continue;
        for (size_t arm = 0; arm < source->arm_count; arm++) {
            const struct metric_arm *over = &judged->arms[arm];
            if (isnan(over->median))
                continue;
            struct quantity figures[] = {figure_value(metric, over->min),
                                         figure_value(metric, over->median),
                                         figure_value(metric, over->max)};
            text_format(out, "| %s ", metric_info(metric)->label);
            row_write(source->arms[arm].name, figures, COUNT_OF(figures), NULL, out);
        }
    }
}

void markdown_write_figures(const struct judgement *judgement, const struct result_case *source,
                            struct text *out)
{
    if (judgement->rounds == 0)
        return;
    struct breakdown breakdown;
    breakdown_make(&breakdown, source, judgement);
    if (source->arm_count > 1) {
        changes_write(judgement, out);
        where_write(&breakdown, out);
    } else {
        lone_arm_write(judgement, out);
        portions_write(breakdown.requests[0], breakdown.request_count, "request", false, out);
    }
    for (size_t arm = 0; arm < source->arm_count; arm++)
        portions_write(breakdown.stages[arm], breakdown.stage_count,
                       source->arm_count == 1 ? "stage"
                       : arm == ARM_BASELINE  ? "baseline's stage"
                                              : "candidate's stage",
                       true, out);
    if (source->arm_count > 1 || judgement->rounds > 1)
        runs_write(judgement, source, out);
    breakdown_free(&breakdown);
}

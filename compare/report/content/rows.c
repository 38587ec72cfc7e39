/* The rows of a spreadsheet. */
#include <math.h>

#include "compare/report/content/sections.h"
#include "compare/report/content/words.h"
#include "compare/result/schema.h"

static const char *const headings[] = {
    "case",        "case_verdict", "design",       "rejudged",        "metric",
    "unit",        "baseline",     "candidate",    "target",          "lower_bound",
    "rounds",      "change",       "interval_low", "interval_high",   "margin",
    "verdict",     "target_met",   "excepted",     "limit_min",       "limit_max",
    "limit_value", "limit_met",    "reason",       "baseline_commit", "candidate_commit"};

static void keyword_add(struct report *report, const char *keyword)
{
    report_add_field(report, keyword, true);
}

static void number_add(struct report *report, double number)
{
    keyword_add(report,
                isfinite(number)
                    ? arena_format(&report->arena, fabs(number) >= 1e7 ? "%.0f" : "%.7g", number)
                    : NULL);
}

static void value_add(struct report *report, enum metric metric, double value)
{
    number_add(report, export_value(metric, value));
}

static void arms_add(struct report *report, const struct result_case *source,
                     const struct metric_judgement *judged, enum metric metric)
{
    bool is_run = source->arm_count == 1;
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        value_add(report, metric, is_run ? NAN : judged->arms[arm].value);
    value_add(report, metric, is_run ? judged->arms[0].value : NAN);
    struct text bounds = {0};
    for (size_t arm = 0; arm < source->arm_count; arm++)
        if (judged->arms[arm].is_lower_bound)
            text_format(&bounds, "%s%s", bounds.length ? " " : "", schema_arm_name(source, arm));
    keyword_add(report, bounds.bytes);
    text_free(&bounds);
}

static void metric_add(struct report *report, const struct result_case *source,
                       const struct metric_judgement *judged)
{
    enum metric metric = judged->metric;
    static const char *const targets[] = {
        [TARGET_NONE] = "", [TARGET_MET] = "true", [TARGET_MISSED] = "false"};
    const struct limit *limit = &judged->limit;
    report_add_field(report, judged->key, false);
    keyword_add(report, export_unit(metric));
    arms_add(report, source, judged, metric);
    number_add(report, (double)judged->rounds);
    number_add(report, judged->change);
    number_add(report, judged->low);
    number_add(report, judged->high);
    number_add(report, judged->margin);
    keyword_add(report, metric_verdict_name(judged->verdict));
    keyword_add(report, targets[judged->target_met]);
    keyword_add(report, judged->waiver.state == WAIVER_APPLIED ? "true" : "false");
    value_add(report, metric, limit->has_min ? limit->min : NAN);
    value_add(report, metric, limit->has_max ? limit->max : NAN);
    value_add(report, metric, judged->limit_value);
    keyword_add(report, targets[judged->limit_met]);
    report_add_field(report, judged->reason, false);
}

static void commit_add(struct report *report, const struct revision *revision)
{
    report_add_field(report,
                     revision->commit ? arena_format(&report->arena, "%s%s", revision->commit,
                                                     revision->is_dirty ? "-dirty" : "")
                                      : NULL,
                     false);
}

static void cases_add(struct report *report, const struct assessment *assessment)
{
    const struct result *result = assessment->result;
    report->sheet = (struct sheet){.column_count = COUNT_OF(headings), .line_end = "\r\n"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        keyword_add(report, headings[i]);
    for (size_t i = 0; i < result->case_count; i++) {
        const struct result_case *source = &result->cases[i];
        const char *design = source->diff.is_unpaired ? "unpaired" : "paired";
        for (EACH_METRIC(judged, &assessment->cases[i])) {
            report_add_field(report, source->name, false);
            keyword_add(report, verdict_name(assessment->cases[i].verdict));
            keyword_add(report, source->arm_count == 1 ? "single" : design);
            keyword_add(report, result->is_rejudged ? "true" : "false");
            metric_add(report, source, judged);
            commit_add(report,
                       source->arm_count > 1 ? &source->arms->revision : &(struct revision){0});
            commit_add(report, &source->arms[source->arm_count - 1].revision);
        }
    }
}

static void grid_add(struct report *report, const struct grid *grid)
{
    report->sheet = (struct sheet){.column_count = grid->column_count, .line_end = "\n"};
    for (size_t i = 0; i < grid->column_count; i++)
        keyword_add(report, grid->columns[i].heading);
    for (size_t i = 0; i < grid->cells.count; i++)
        report_add_field(report, grid->cells.items[i],
                         !grid->columns[i % grid->column_count].is_text);
}

void rows_add(struct report *report, const struct assessment *assessment)
{
    if (assessment->conclusion.csv.column_count)
        grid_add(report, &assessment->conclusion.csv);
    else
        cases_add(report, assessment);
}

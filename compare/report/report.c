#include "compare/report/report.h"

#include "compare/judge/figure.h"
#include "compare/judge/judge.h"
#include "compare/judge/judgement.h"
#include "compare/report/content/content.h"
#include "compare/report/folded.h"
#include "compare/report/hlog.h"
#include "compare/report/json.h"
#include "compare/report/write/writers.h"

static const struct format {
    void (*write)(const struct report *report, struct text *out);
    enum medium medium; /* whose blocks `write` is given */
    /* In place of those two, for a format that holds the record itself. */
    void (*write_record)(const struct assessment *assessment, struct text *out);
} formats[OUTPUT_COUNT] = {
    [OUTPUT_TEXT] = {write_text, MEDIUM_TERMINAL, NULL},
    [OUTPUT_MARKDOWN] = {write_markdown, MEDIUM_LOG, NULL},
    [OUTPUT_HTML] = {write_html, MEDIUM_PAGE, NULL},
    [OUTPUT_JUNIT] = {write_junit, MEDIUM_TERMINAL, NULL},
    [OUTPUT_CSV] = {write_csv, MEDIUM_TERMINAL, NULL},
    [OUTPUT_JSON] = {.write_record = report_json},
    [OUTPUT_HLOG] = {.write_record = report_hlog},
    [OUTPUT_FOLDED] = {.write_record = report_folded},
};

void report_render(const struct assessment *assessment, enum output_format format, struct text *out)
{
    if (formats[format].write_record) {
        formats[format].write_record(assessment, out);
        return;
    }
    struct report report;
    content_make(&report, assessment);
    block_select(&report.answer, formats[format].medium);
    formats[format].write(&report, out);
    arena_free(&report.arena);
}

void report_progress(const struct result *result, size_t index, struct text *out)
{
    static const enum metric shown[] = {METRIC_THROUGHPUT, METRIC_CPU_PER_REQUEST};
    const struct result_case *source = &result->cases[index];
    struct judgement judgement;
    judgement_sketch(&judgement, result, index);
    if (result->planned_cases > 1)
        text_format(out, "case %zu of %u, ", index + 1, result->planned_cases);
    text_format(out, "round %zu", judgement.rounds);
    if (source->plan.rounds)
        text_format(out, " of %u", source->plan.rounds);
    text_add(out, ":");
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        const struct metric_judgement *judged = &judgement.metrics[shown[i]];
        if (judged->verdict != METRIC_NOT_MEASURED)
            text_format(out, " %s %s,", metric_info(shown[i])->label,
                        source->arm_count > 1 ? figure_change(shown[i], judged->change).text
                                              : figure_value(shown[i], judged->arms[0].value).text);
    }
    uint64_t failed = outcomes_failed(&judgement.arms[0].counts.outcomes) +
                      outcomes_failed(&judgement.arms[1].counts.outcomes);
    text_format(out, " %s error%s", failed ? units_count(failed).text : "no",
                figure_plural(failed));
    judgement_free(&judgement);
}

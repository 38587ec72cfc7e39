#include "compare/report/report.h"

#include "compare/judge/figure.h"
#include "compare/judge/judge.h"
#include "compare/judge/judgement.h"
#include "compare/report/capacity.h"
#include "compare/report/csv.h"
#include "compare/report/hlog.h"
#include "compare/report/html/html.h"
#include "compare/report/json.h"
#include "compare/report/junit.h"
#include "compare/report/markdown/markdown.h"
#include "compare/report/text/text.h"

void report_render(const struct assessment *assessment, enum output_format format, struct text *out)
{
    static void (*const renderers[OUTPUT_COUNT])(const struct assessment *, struct text *) = {
        [OUTPUT_TEXT] = report_text,         [OUTPUT_JSON] = report_json,
        [OUTPUT_HTML] = report_html,         [OUTPUT_JUNIT] = report_junit,
        [OUTPUT_CSV] = report_csv,           [OUTPUT_HLOG] = report_hlog,
        [OUTPUT_MARKDOWN] = report_markdown,
    };
    if (capacity_render(assessment, format, out))
        return;
    if (renderers[format])
        renderers[format](assessment, out);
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

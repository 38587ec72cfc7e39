#include "compare/report/text/text.h"

#include <string.h>

#include "compare/judge/exception.h"
#include "compare/report/layout.h"
#include "compare/report/sweep.h"
#include "compare/report/text/connections.h"
#include "compare/report/text/drawing.h"
#include "compare/report/text/portions.h"
#include "compare/report/text/tables.h"
#include "compare/report/words.h"

enum {
    LOG_LINES_SHOWN = 10
};

static void subject_write(const struct judgement *judgement, const struct result_case *source,
                          struct text *out)
{
    struct text line = {0};
    words_load(judgement, source, &line);
    layout_line(out, 2, "%s: %s", source->name, line.bytes);
    text_free(&line);
}

static void limits_write(const struct judgement *judgement, const struct rules *rules,
                         struct text *out)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &judgement->metrics[metric];
        if (!judged->has_limit)
            continue;
        struct text limit = {0};
        words_limit(judged, &rules->limits[metric], metric, &limit);
        layout_line(out, 4, "  %s %s", metric_info(metric)->label, limit.bytes);
        text_free(&limit);
    }
}

static void exceptions_write(const struct judgement *judgement, struct text *out)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct waiver *waiver = &judgement->metrics[metric].waiver;
        if (!waiver->exception)
            continue;
        struct text terms = {0};
        exception_describe(waiver->exception, &terms);
        layout_line(out, 4, "  %s, %s", metric_info(metric)->label, terms.bytes);
        layout_line(out, 6, "    %s: %s", words_waiver(waiver), waiver->why);
        if (waiver->exception->reason)
            layout_line(out, 6, "    reason: %s", waiver->exception->reason);
        text_free(&terms);
    }
}

static void errors_write(const struct judgement *judgement, const struct result_case *source,
                         struct text *out)
{
    bool names_arms = source->arm_count > 1;
    for (size_t arm = 0; arm < source->arm_count; arm++) {
        const struct arm_summary *summary = &judgement->arms[arm];
        for (enum error_class kind = 0; kind < ERROR_CLASS_COUNT; kind++) {
            uint64_t count = summary->counts.outcomes.errors[kind];
            if (count)
                layout_line(out, names_arms ? 34 : 24, "  %-*s%-8s %11s  %s", names_arms ? 10 : 0,
                            names_arms ? source->arms[arm].name : "", error_class_name(kind),
                            units_count(count).text,
                            summary->causes[kind] ? summary->causes[kind] : "");
        }
    }
}

static void findings_write(const struct judgement *judgement, struct text *out)
{
    for (size_t i = 0; i < judgement->finding_count; i++) {
        const struct finding *finding = &judgement->findings[i];
        bool is_told_later = finding->next_step == judgement->next_step;
        layout_line(out, 4, "  %s: %s %s", finding->code, finding->message,
                    is_told_later ? "" : finding->next_step);
        if (finding->log_tail)
            layout_quote(out, finding->log_tail, LOG_LINES_SHOWN);
    }
}

/* Writes `body` under a title, unless it is empty, and empties it. */
static void section_flush(struct text *out, const char *title, struct text *body)
{
    if (body->length)
        text_format(out, "\n%s\n%s", title, body->bytes);
    text_free(body);
}

static void figures_write(const struct judgement *judgement, const struct result_case *source,
                          struct text *out)
{
    struct breakdown breakdown;
    breakdown_make(&breakdown, source, judgement);
    if (source->arm_count > 1) {
        tables_write_comparison(judgement, out);
        drawing_write_intervals(judgement, out);
    } else if (outcomes_scheduled(&judgement->arms[0].counts.outcomes) > 0) {
        tables_write_run(judgement, source, out);
        drawing_write_histogram(&judgement->arms[0].latency, out);
        portions_write_run(&breakdown, out);
    }
    struct text where = {0};
    portions_write_where(&breakdown, &where);
    section_flush(
        out, "Where (descriptive: what changed by more than the rest, with 95% intervals)", &where);
    tables_write_rounds(judgement, source, out);
    breakdown_free(&breakdown);
}

static void case_write(const struct judgement *judgement, const struct result_case *source,
                       struct text *out)
{
    layout_line(out, 2, "%s: %s", words_case_banner(judgement).text, judgement->headline);
    subject_write(judgement, source, out);
    figures_write(judgement, source, out);

    struct text body = {0};
    exceptions_write(judgement, &body);
    section_flush(out, "Exceptions", &body);
    limits_write(judgement, &source->rules, &body);
    section_flush(out, "Limits", &body);
    connections_write(judgement, source, &body);
    section_flush(out, "Connections", &body);
    errors_write(judgement, source, &body);
    section_flush(out, "Errors, with the first cause of each", &body);
    findings_write(judgement, &body);
    section_flush(out, "Findings", &body);
    if (judgement->next_step) {
        text_add(out, "\n");
        layout_line(out, 6, "Next: %s", judgement->next_step);
    }
}

static void summary_write(const struct result *result, const struct judgement *judgements,
                          struct text *out)
{
    struct text words = {0};
    words_tally(judgements, result->case_count, &words);
    layout_line(out, 2, "%s", words.bytes);
    text_free(&words);
    sweep_write(result, judgements, out);

    struct text where = {0};
    breakdown_describe_loads(result, judgements, &words);
    for (const char *line = text_string(&words); *line; line += strcspn(line, "\n") + 1)
        layout_line(&where, 4, "  %.*s", (int)strcspn(line, "\n"), line);
    section_flush(out, "Where (descriptive)", &where);
    text_free(&words);
}

void report_text(const struct assessment *assessment, struct text *out)
{
    const struct result *result = assessment->result;
    size_t count = result->case_count;
    const struct judgement *judgements = assessment->cases;
    if (count != 1)
        summary_write(result, judgements, out);
    for (size_t i = 0; i < count; i++) {
        if (count == 1 || sweep_needs_attention(&judgements[i])) {
            text_add(out, count > 1 ? "\n" : "");
            case_write(&judgements[i], &result->cases[i], out);
        }
    }
    if (result->is_rejudged)
        text_format(out, "\n%s\n", WORDS_REJUDGED);
}

#include "compare/report/report.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "compare/judge/exception.h"
#include "compare/judge/figure.h"
#include "compare/judge/judgement.h"
#include "compare/report/connections.h"
#include "compare/report/json.h"
#include "compare/report/layout.h"
#include "compare/report/setup.h"
#include "compare/report/sweep.h"
#include "compare/report/tables.h"

enum {
    LOG_LINES_SHOWN = 10
};

static struct quantity verdict_banner(enum verdict verdict)
{
    struct quantity banner;
    snprintf(banner.text, sizeof banner.text, "%s", verdict_name(verdict));
    for (char *letter = banner.text; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return banner;
}

static void subject_write(const struct judgement *judgement, const struct result_case *source,
                          struct text *out)
{
    struct text line = {0};
    text_add(&line, source->name);
    text_add(&line, ": ");
    setup_describe_load(&source->plan, &line);
    /* A pilot that was cut short chose no real rate. */
    bool has_rate = source->plan.rate > 0 && (!source->plan.rate_from_pilot || judgement->rounds);
    if (source->plan.phases[PHASE_EQUAL_LOAD].is_run && has_rate)
        text_format(&line, ", %s %s", source->arm_count > 1 ? "equal load" : "rate",
                    figure_value(METRIC_THROUGHPUT, source->plan.rate).text);
    text_add(&line, "; ");
    if (source->arm_count > 1 || judgement->rounds > 1)
        text_format(&line, "%zu round%s in ", judgement->rounds, figure_plural(judgement->rounds));
    layout_line(out, 2, "%s%s%s", line.bytes, units_time((double)source->elapsed_ns).text,
                source->ending == ENDING_MAX_TIME ? " (--max-time)" : "");
    text_free(&line);
}

static void limits_write(const struct judgement *judgement, const struct rules *rules,
                         struct text *out)
{
    static const char *const words[] = {
        [TARGET_NONE] = "not measured", [TARGET_MET] = "met", [TARGET_MISSED] = "BROKEN"};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &judgement->metrics[metric];
        if (!judged->has_limit)
            continue;
        struct text limit = {0};
        setup_describe_limit(&rules->limits[metric], metric, &limit);
        layout_line(out, 4, "  %s %s: %s (%s)", metric_info(metric)->label, text_string(&limit),
                    words[judged->limit_met],
                    judged->limit_met == TARGET_NONE
                        ? judged->reason
                        : figure_value(metric, judged->limit_value).text);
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
        layout_line(out, 6, "    %s: %s",
                    waiver->state == WAIVER_APPLIED ? "APPLIED, and the target is not met"
                                                    : "not applied",
                    waiver->why);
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

static void case_write(const struct judgement *judgement, const struct result_case *source,
                       struct text *out)
{
    layout_line(out, 2, "%s: %s", verdict_banner(judgement->verdict).text, judgement->headline);
    subject_write(judgement, source, out);
    if (source->arm_count > 1)
        tables_write_comparison(judgement, out);
    else
        tables_write_run(judgement, source, out);
    tables_write_rounds(judgement, source, out);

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

static void tally_write(const struct judgement *judgements, size_t count, struct text *out)
{
    size_t cases[VERDICT_REGRESSION + 1] = {0};
    enum verdict worst = count ? VERDICT_PASS : VERDICT_INVALID;
    for (size_t i = 0; i < count; i++) {
        cases[judgements[i].verdict]++;
        worst = judgements[i].verdict > worst ? judgements[i].verdict : worst;
    }
    struct text tally = {0};
    for (size_t verdict = COUNT_OF(cases); verdict-- > 0;)
        if (cases[verdict])
            text_format(&tally, "%s%zu %s", tally.length ? ", " : "", cases[verdict],
                        verdict_name((enum verdict)verdict));
    layout_line(out, 2, "%s: the worst of %zu cases (%s)", verdict_banner(worst).text, count,
                text_string(&tally));
    text_free(&tally);
}

static void report_text(const struct result *result, struct text *out)
{
    size_t count = result->case_count;
    struct judgement *judgements = memory_allocate(count + 1, sizeof *judgements);
    for (size_t i = 0; i < count; i++)
        judgement_make(&judgements[i], result, i);
    if (count != 1) {
        tally_write(judgements, count, out);
        sweep_write(result, judgements, out);
    }
    for (size_t i = 0; i < count; i++) {
        if (count == 1 || sweep_needs_attention(&judgements[i])) {
            text_add(out, count > 1 ? "\n" : "");
            case_write(&judgements[i], &result->cases[i], out);
        }
        judgement_free(&judgements[i]);
    }
    free(judgements);
}

void report_render(const struct result *result, enum output_format format, struct text *out)
{
    static void (*const renderers[OUTPUT_COUNT])(const struct result *, struct text *) = {
        [OUTPUT_TEXT] = report_text,
        [OUTPUT_JSON] = report_json,
    };
    if (renderers[format])
        renderers[format](result, out);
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

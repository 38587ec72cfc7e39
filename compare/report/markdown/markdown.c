#include "compare/report/markdown/markdown.h"

#include <string.h>

#include "compare/judge/breakdown.h"
#include "compare/judge/exception.h"
#include "compare/judge/figure.h"
#include "compare/report/markdown/markup.h"
#include "compare/report/markdown/tables.h"
#include "compare/report/words.h"

/* Writes `body` under a title, unless it is empty, and empties it. */
static void section_flush(struct text *out, const char *title, struct text *body)
{
    if (body->length)
        text_format(out, "\n**%s**\n\n%s", title, body->bytes);
    text_free(body);
}

/* Writes `line` as an item of a list, unless it is empty, and empties it. */
static void item_flush(struct text *out, const char *title, struct text *line)
{
    if (line->length) {
        text_format(out, "- %s", title);
        markdown_wrap(out, ": ", line->bytes, "\n");
    }
    text_free(line);
}

static void pairs_describe(const struct pairs *pairs, struct text *out)
{
    for (size_t i = 0; i < pairs->count; i++)
        text_format(out, "%s%s=%s", out->length ? ", " : "", pairs->items[i].key,
                    pairs->items[i].value ? pairs->items[i].value : "");
}

static void rules_write(const struct judgement *judgement, const struct rules *rules,
                        struct text *out)
{
    struct text exceptions = {0};
    struct text limits = {0};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &judgement->metrics[metric];
        const struct waiver *waiver = &judged->waiver;
        struct text line = {0};
        if (waiver->exception) {
            exception_describe(waiver->exception, &line);
            text_format(&line, "; %s: %s", words_waiver(waiver), waiver->why);
            if (waiver->exception->reason)
                text_format(&line, "; reason: %s", waiver->exception->reason);
            item_flush(&exceptions, metric_info(metric)->label, &line);
        }
        if (judged->has_limit) {
            words_limit(judged, &rules->limits[metric], metric, &line);
            item_flush(&limits, metric_info(metric)->label, &line);
        }
    }
    section_flush(out, "Exceptions", &exceptions);
    section_flush(out, "Limits", &limits);
}

static void errors_write(const struct judgement *judgement, const struct result_case *source,
                         struct text *out)
{
    struct text body = {0};
    for (size_t arm = 0; arm < source->arm_count; arm++) {
        const struct arm_summary *summary = &judgement->arms[arm];
        for (enum error_class kind = 0; kind < ERROR_CLASS_COUNT; kind++) {
            uint64_t count = summary->counts.outcomes.errors[kind];
            if (count == 0)
                continue;
            text_add(&body, body.length
                                ? ""
                                : "| arm | class | count | first cause |\n|---|---|--:|---|\n");
            struct quantity figure = units_count(count);
            const char *cells[] = {source->arms[arm].name, error_class_name(kind), figure.text,
                                   summary->causes[kind]};
            markdown_row(&body, cells, COUNT_OF(cells));
        }
    }
    section_flush(out, "Errors", &body);
}

static void findings_write(const struct judgement *judgement, struct text *out)
{
    struct text body = {0};
    for (size_t i = 0; i < judgement->finding_count; i++) {
        const struct finding *finding = &judgement->findings[i];
        text_format(&body, "- `%s`", finding->code);
        markdown_wrap(&body, ": ", finding->message, "");
        if (finding->next_step != judgement->next_step)
            markdown_wrap(&body, " ", finding->next_step, "");
        text_add(&body, "\n");
        if (finding->log_tail && *finding->log_tail) {
            markdown_fence(&body, "text", finding->log_tail);
            text_add(&body, i + 1 < judgement->finding_count ? "\n" : "");
        }
    }
    section_flush(out, "Findings", &body);
}

/* Settings whose keys begin alike share a line: "load: connections=64, streams=1". */
static void held_fixed_write(const struct pairs *held, struct text *out)
{
    if (held->count == 0)
        return;
    struct text lines = {0};
    for (size_t i = 0; i < held->count; i++) {
        const char *key = held->items[i].key;
        const char *dot = strchr(key, '.');
        size_t group = dot ? (size_t)(dot - key) + 1 : 0;
        bool continues = i > 0 && dot && strncmp(key, held->items[i - 1].key, group) == 0;
        text_add(&lines, continues ? ", " : i > 0 ? "\n" : "");
        if (dot && !continues)
            text_format(&lines, "%.*s: ", (int)group - 1, key);
        text_format(&lines, "%s=%s", key + group, held->items[i].value ? held->items[i].value : "");
    }
    text_add(out, "\n**Held fixed**\n");
    markdown_fence(out, "text", lines.bytes);
    text_free(&lines);
}

/* Only its digits are cut short: a stored file may hold any text there, which a cut would maim. */
static int hash_shown_length(const char *hash)
{
    size_t digits = strspn(hash, "0123456789abcdef");
    return digits < 12 ? (int)digits : 12;
}

static void setting_write(const struct result_case *source, struct text *out)
{
    struct text body = {0};
    struct text line = {0};
    for (size_t arm = 0; arm < source->arm_count; arm++) {
        const struct identity *identity = &source->arms[arm];
        const char *how = identity->start ? identity->start : identity->url;
        text_add(&line, how ? how : "");
        if (identity->executable_sha256)
            text_format(&line, " (SHA-256 %.*s)", hash_shown_length(identity->executable_sha256),
                        identity->executable_sha256);
        item_flush(&body,
                   source->arm_count == 1 ? "target"
                   : arm                  ? "candidate"
                                          : "baseline",
                   &line);
    }
    pairs_describe(&source->labels, &line);
    item_flush(&body, "labels", &line);
    section_flush(out, "Setting", &body);
    held_fixed_write(&source->held_fixed, out);
}

static void case_write(const struct judgement *judgement, const struct result_case *source,
                       const char *heading, struct text *out)
{
    text_format(out, "%s %s", heading, words_case_banner(judgement).text);
    markdown_wrap(out, ": ", source->name, "");
    markdown_wrap(out, "\n\n**Verdict:** ", judgement->headline, "");
    text_add(out, "\n");
    markdown_wrap(out, "\n**Hypothesis:** ", source->hypothesis, "\n");
    struct text load = {0};
    words_load(judgement, source, &load);
    markdown_wrap(out, "\n**Load:** ", text_string(&load), "\n");
    text_free(&load);
    markdown_write_figures(judgement, source, out);
    rules_write(judgement, &source->rules, out);
    errors_write(judgement, source, out);
    findings_write(judgement, out);
    markdown_wrap(out, "\n**Next:** ", judgement->next_step, "\n");
    setting_write(source, out);
}

static void sweep_lead(const struct result *result, const struct judgement *judgements,
                       struct text *out)
{
    text_add(out, "## ");
    words_tally(judgements, result->case_count, out);
    text_add(out, "\n");
    markdown_write_sweep(result, judgements, out);
    struct text loads = {0};
    breakdown_describe_loads(result, judgements, &loads);
    markdown_wrap(out, "\n**Where** (descriptive): ", text_string(&loads), "\n");
    text_free(&loads);
}

static void provenance_write(const struct result *result, struct text *out)
{
    if (result->is_rejudged)
        text_format(out, "\n**Note:** %s\n", WORDS_REJUDGED);
    if (result->command_line) {
        text_add(out, "\n**Repeat it**\n");
        markdown_fence(out, "sh", result->command_line);
    }
    text_add(out, "\nMeasured by abload");
    markdown_wrap(out, " ", result->version, "");
    markdown_wrap(out, " at ", result->started, "");
    markdown_wrap(out, " on ", result->host.cpu_model, "");
    if (result->host.usable_cpus)
        text_format(out, ", %u CPU%s", result->host.usable_cpus,
                    figure_plural(result->host.usable_cpus));
    markdown_wrap(out, ", kernel ", result->host.kernel, "");
    struct text labels = {0};
    pairs_describe(&result->labels, &labels);
    markdown_wrap(out, "; ", text_string(&labels), "");
    text_free(&labels);
    text_add(out, ".\n");
}

void report_markdown(const struct assessment *assessment, struct text *out)
{
    const struct result *result = assessment->result;
    size_t count = result->case_count;
    const struct judgement *judgements = assessment->cases;
    if (count != 1)
        sweep_lead(result, judgements, out);
    for (size_t i = 0; i < count; i++) {
        case_write(&judgements[i], &result->cases[i], count > 1 ? "\n###" : "##", out);
    }
    provenance_write(result, out);
}

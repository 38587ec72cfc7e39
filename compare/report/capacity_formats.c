#include "compare/report/capacity.h"

#include <string.h>

static void markup_add(struct text *out, const char *string)
{
    for (const char *next = string; *next; next++) {
        if (strchr("&<>\"", *next))
            text_format(out, "&#%d;", *next);
        else
            text_append(out, next, 1);
    }
}

static void attribute_add(struct text *out, const char *name, const char *value)
{
    struct text printable = {0};
    text_add_printable(&printable, value, strlen(value));
    text_format(out, " %s=\"", name);
    markup_add(out, text_string(&printable));
    text_add(out, "\"");
    text_free(&printable);
}

/* An indented block, which nothing inside it can end. */
static void markdown_write(const struct assessment *assessment, struct text *out)
{
    struct text report = {0};
    capacity_write_text(assessment, &report);
    text_format(out, "### abload capacity: %s\n\n", verdict_name(assessment->conclusion.verdict));
    for (const char *line = text_string(&report); *line;) {
        size_t length = strcspn(line, "\n");
        text_format(out, "%s%.*s\n", length ? "    " : "", (int)length, line);
        line += length + (line[length] == '\n');
    }
    text_free(&report);
}

static void html_write(const struct assessment *assessment, struct text *out)
{
    struct text report = {0};
    capacity_write_text(assessment, &report);
    text_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head><meta charset=\"utf-8\">"
                  "<title>abload capacity</title></head>\n<body><pre>");
    markup_add(out, text_string(&report));
    text_add(out, "</pre></body>\n</html>\n");
    text_free(&report);
}

static void junit_write(const struct assessment *assessment, struct text *out)
{
    const struct conclusion *conclusion = &assessment->conclusion;
    size_t counts[VERDICT_REGRESSION + 1] = {0};
    for (size_t i = 0; i < conclusion->answer_count; i++)
        counts[conclusion->answers[i].verdict]++;
    text_format(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite "
                "name=\"abload capacity\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
                conclusion->answer_count, counts[VERDICT_REGRESSION],
                counts[VERDICT_INVALID] + counts[VERDICT_INCONCLUSIVE]);
    for (size_t i = 0; i < conclusion->answer_count; i++) {
        const struct answer *arm = &conclusion->answers[i];
        text_add(out, "    <testcase");
        attribute_add(out, "classname", arm->scenario);
        attribute_add(out, "name", arm->subject);
        text_add(out, ">");
        if (arm->verdict != VERDICT_PASS) {
            text_add(out, arm->verdict == VERDICT_REGRESSION ? "<failure" : "<error");
            attribute_add(out, "type", verdict_name(arm->verdict));
            attribute_add(out, "message", arm->headline);
            text_add(out, "/>");
        }
        text_add(out, "</testcase>\n");
    }
    struct text report = {0};
    capacity_write_text(assessment, &report);
    text_add(out, "    <system-out>");
    markup_add(out, text_string(&report));
    text_add(out, "</system-out>\n  </testsuite>\n</testsuites>\n");
    text_free(&report);
}

/* An apostrophe keeps a spreadsheet from reading a name as a formula. */
static void csv_add_name(struct text *out, const char *name)
{
    struct text printable = {0};
    text_add_printable(&printable, name, strlen(name));
    text_add(out, *name && strchr("=+-@", *name) ? "\"'" : "\"");
    for (const char *next = text_string(&printable); *next; next++)
        text_format(out, "%s%c", *next == '"' ? "\"" : "", *next);
    text_add(out, "\",");
    text_free(&printable);
}

static void csv_write(const struct assessment *assessment, struct text *out)
{
    const struct grid *csv = &assessment->conclusion.csv;
    size_t width = csv->column_count;
    for (size_t i = 0; i < width; i++)
        text_format(out, "%s%s", csv->columns[i].heading, i + 1 < width ? "," : "\n");
    for (size_t i = 0; width && i < csv->cells.count; i++) {
        if (csv->columns[i % width].is_text)
            csv_add_name(out, csv->cells.items[i]);
        else
            text_format(out, "%s%s", csv->cells.items[i], (i + 1) % width ? "," : "\n");
    }
}

bool capacity_render(const struct assessment *assessment, enum output_format format,
                     struct text *out)
{
    static void (*const renderers[OUTPUT_COUNT])(const struct assessment *, struct text *) = {
        [OUTPUT_TEXT] = capacity_write_text,
        [OUTPUT_MARKDOWN] = markdown_write,
        [OUTPUT_JUNIT] = junit_write,
        [OUTPUT_HTML] = html_write,
        [OUTPUT_CSV] = csv_write,
    };
    if (!assessment->conclusion.answer_count || !renderers[format])
        return false;
    renderers[format](assessment, out);
    return true;
}

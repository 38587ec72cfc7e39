#include <string.h>

#include "compare/report/write/writers.h"

static void xml_escape(const char *string, size_t length, struct text *out)
{
    struct text printable = {0};
    text_add_printable(&printable, string, length);
    for (const char *at = text_string(&printable); *at; at++) {
        /* U+FFFE and U+FFFF are UTF-8, but XML has no way to hold them. */
        if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0) {
            text_format(out, "\\xef\\xbf\\x%02x", (unsigned char)at[2]);
            at += 2;
        } else if (strchr("&<>\"", *at)) {
            text_format(out, "&#%d;", *at);
        } else {
            text_append(out, at, 1);
        }
    }
    text_free(&printable);
}

static void attribute_write(const char *name, const char *value, struct text *out)
{
    text_format(out, " %s=\"", name);
    xml_escape(value, strlen(value), out);
    text_add(out, "\"");
}

static void check_write(const struct check *check, struct text *out)
{
    static const char *const elements[] = {[CHECK_PASSED] = "system-out",
                                           [CHECK_FAILURE] = "failure",
                                           [CHECK_ERROR] = "error",
                                           [CHECK_SKIPPED] = "skipped"};
    text_add(out, "    <testcase");
    attribute_write("name", check->name, out);
    attribute_write("classname", check->subject, out);
    text_format(out, ">\n      <%s", elements[check->outcome]);
    if (check->type)
        attribute_write("type", check->type, out);
    if (check->outcome != CHECK_PASSED)
        attribute_write("message", check->message, out);
    text_add(out, ">");
    xml_escape(check->message, strlen(check->message), out);
    text_format(out, "</%s>\n    </testcase>\n", elements[check->outcome]);
}

static void counts_write(const struct suite *suites, size_t count, struct text *out)
{
    size_t tests = 0;
    size_t failures = 0;
    size_t errors = 0;
    for (size_t i = 0; i < count; i++) {
        tests += suites[i].check_count;
        failures += suite_count(&suites[i], CHECK_FAILURE);
        errors += suite_count(&suites[i], CHECK_ERROR);
    }
    text_format(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", tests, failures, errors);
}

static void output_write(const struct report *report, const struct strings *lines, struct text *out)
{
    for (size_t i = 0; i < lines->count; i++) {
        text_add(out, i ? "\n" : "");
        xml_escape(lines->items[i], strlen(lines->items[i]), out);
    }
    if (lines->count)
        return;
    struct text text = {0};
    write_text(report, &text);
    for (const char *line = text_string(&text); *line; line += strcspn(line, "\n") + 1) {
        xml_escape(line, strcspn(line, "\n"), out);
        text_add(out, "\n");
    }
    text_free(&text);
}

void write_junit(const struct report *report, struct text *out)
{
    text_add(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"abload\"");
    counts_write(report->suites, report->suite_count, out);
    text_add(out, ">\n");
    for (size_t i = 0; i < report->suite_count; i++) {
        const struct suite *suite = &report->suites[i];
        text_add(out, "  <testsuite");
        attribute_write("name", suite->name, out);
        counts_write(suite, 1, out);
        /* Jenkins's schema allows this count on a suite, but not on the root. */
        text_format(out, " skipped=\"%zu\" time=\"%.3f\">\n", suite_count(suite, CHECK_SKIPPED),
                    suite->seconds);
        for (size_t k = 0; k < suite->check_count; k++)
            check_write(&suite->checks[k], out);
        text_add(out, "    <system-out>");
        output_write(report, &suite->output, out);
        text_add(out, "</system-out>\n  </testsuite>\n");
    }
    text_add(out, "</testsuites>\n");
}

#include "compare/report/junit.h"

#include <math.h>
#include <string.h>

#include "compare/judge/exception.h"
#include "compare/judge/figure.h"
#include "compare/judge/judgement.h"
#include "compare/report/setup.h"

enum outcome {
    OUTCOME_PASSED,
    OUTCOME_FAILURE,
    OUTCOME_ERROR,
    OUTCOME_SKIPPED,
    OUTCOME_COUNT
};

struct tests {
    struct text xml;
    size_t counts[OUTCOME_COUNT];
    size_t total;
};

struct suite {
    const struct result_case *source;
    const struct judgement *judgement;
    struct tests tests;
};

static void xml_escape(const char *string, struct text *out)
{
    struct text printable = {0};
    text_add_printable(&printable, string, strlen(string));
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
    xml_escape(value, out);
    text_add(out, "\"");
}

static void test_write(struct suite *suite, const char *kind, const char *subject,
                       enum outcome outcome, const char *message)
{
    static const char *const elements[] = {[OUTCOME_PASSED] = "system-out",
                                           [OUTCOME_FAILURE] = "failure",
                                           [OUTCOME_ERROR] = "error",
                                           [OUTCOME_SKIPPED] = "skipped"};
    struct text *out = &suite->tests.xml;
    suite->tests.counts[outcome]++;
    suite->tests.total++;
    text_format(out, "    <testcase name=\"%s %s%s\"", kind, subject,
                suite->source->diff.is_unpaired ? " (unpaired)" : "");
    attribute_write("classname", suite->source->name, out);
    text_format(out, ">\n      <%s", elements[outcome]);
    if (outcome != OUTCOME_PASSED)
        attribute_write("message", message, out);
    text_add(out, ">");
    xml_escape(message, out);
    text_format(out, "</%s>\n    </testcase>\n", elements[outcome]);
}

static void gate_describe(const struct metric_judgement *judged, enum metric metric,
                          struct text *out)
{
    text_format(out, "%s: ", metric_verdict_name(judged->verdict));
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        text_format(out, "%s %s%s, ", arm == ARM_BASELINE ? "baseline" : "candidate",
                    judged->arms[arm].is_lower_bound ? "at least " : "",
                    figure_value(metric, judged->arms[arm].value).text);
    text_format(out, "change %s", figure_change(metric, judged->change).text);
    if (!isnan(judged->low))
        text_format(out, " (%s to %s)", figure_change(metric, judged->low).text,
                    figure_change(metric, judged->high).text);
    text_format(out, ", margin %s", figure_margin(metric, judged->margin).text);
    if (judged->reason)
        text_format(out, "; %s", judged->reason);
    const struct waiver *waiver = &judged->waiver;
    if (!waiver->exception)
        return;
    text_add(out, "; exception ");
    exception_describe(waiver->exception, out);
    text_format(out, ": %s: %s",
                waiver->state == WAIVER_APPLIED ? "applied, and the target is not met"
                                                : "not applied",
                waiver->why);
    if (waiver->exception->reason)
        text_format(out, "; reason: %s", waiver->exception->reason);
}

/* Nothing passes or fails in an invalid case, whose own test carries the error. */
static void rule_write(struct suite *suite, const char *kind, enum metric metric,
                       enum outcome outcome, struct text *message)
{
    if (suite->judgement->verdict == VERDICT_INVALID) {
        outcome = OUTCOME_SKIPPED;
        text_add(message, "; the case is invalid");
    }
    test_write(suite, kind, metric_info(metric)->name, outcome, text_string(message));
    text_free(message);
}

static void gate_write(struct suite *suite, enum metric metric)
{
    const struct metric_judgement *judged = &suite->judgement->metrics[metric];
    enum outcome outcome = metric_fails_gate(judged) ? OUTCOME_FAILURE : OUTCOME_PASSED;
    if (metric_is_open(judged) || judged->target_met == TARGET_NONE)
        outcome = OUTCOME_SKIPPED;
    struct text message = {0};
    gate_describe(judged, metric, &message);
    rule_write(suite, "gate", metric, outcome, &message);
}

static void limit_write(struct suite *suite, enum metric metric)
{
    static const enum outcome outcomes[] = {[TARGET_NONE] = OUTCOME_SKIPPED,
                                            [TARGET_MET] = OUTCOME_PASSED,
                                            [TARGET_MISSED] = OUTCOME_FAILURE};
    static const char *const words[] = {
        [TARGET_NONE] = "not measured", [TARGET_MET] = "met", [TARGET_MISSED] = "broken"};
    const struct metric_judgement *judged = &suite->judgement->metrics[metric];
    struct text message = {0};
    setup_describe_limit(&suite->source->rules.limits[metric], metric, &message);
    text_format(&message, ": %s (%s)", words[judged->limit_met],
                judged->limit_met == TARGET_NONE && judged->reason
                    ? judged->reason
                    : figure_value(metric, judged->limit_value).text);
    rule_write(suite, "limit", metric, outcomes[judged->limit_met], &message);
}

/* The case is a test of its own where no gate or limit shows its verdict, as after a crash. */
static void verdict_write(struct suite *suite)
{
    static const enum outcome outcomes[] = {[VERDICT_PASS] = OUTCOME_PASSED,
                                            [VERDICT_INCONCLUSIVE] = OUTCOME_SKIPPED,
                                            [VERDICT_INVALID] = OUTCOME_ERROR,
                                            [VERDICT_REGRESSION] = OUTCOME_FAILURE};
    enum outcome outcome = outcomes[suite->judgement->verdict];
    if (suite->tests.counts[outcome] == 0)
        test_write(suite, "case", "verdict", outcome, suite->judgement->headline);
}

static void counts_write(const struct tests *tests, struct text *out)
{
    text_format(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", tests->total,
                tests->counts[OUTCOME_FAILURE], tests->counts[OUTCOME_ERROR]);
}

static void notes_write(const struct result *result, const struct judgement *judgement,
                        struct text *out)
{
    text_format(out, "    <system-out>%s: ", verdict_name(judgement->verdict));
    xml_escape(judgement->headline, out);
    if (result->is_rejudged)
        text_add(out, "\nJudged again, by other rules than it ran with.");
    for (size_t i = 0; i < judgement->finding_count; i++) {
        text_format(out, "\n%s: ", judgement->findings[i].code);
        xml_escape(judgement->findings[i].message, out);
    }
    if (judgement->next_step) {
        text_add(out, "\nNext: ");
        xml_escape(judgement->next_step, out);
    }
    text_add(out, "</system-out>\n");
}

static void suite_write(const struct assessment *assessment, size_t index, struct tests *all)
{
    const struct result *result = assessment->result;
    const struct judgement *judgement = &assessment->cases[index];
    struct suite suite = {.source = &result->cases[index], .judgement = judgement};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (judgement->metrics[metric].is_gated)
            gate_write(&suite, metric);
        if (judgement->metrics[metric].has_limit)
            limit_write(&suite, metric);
    }
    verdict_write(&suite);

    text_add(&all->xml, "  <testsuite");
    attribute_write("name", suite.source->name, &all->xml);
    counts_write(&suite.tests, &all->xml);
    /* Jenkins's schema allows this count on a suite, but not on the root. */
    text_format(&all->xml, " skipped=\"%zu\"", suite.tests.counts[OUTCOME_SKIPPED]);
    text_format(&all->xml, " time=\"%.3f\">\n%s", (double)suite.source->elapsed_ns / NS_PER_S,
                text_string(&suite.tests.xml));
    notes_write(result, judgement, &all->xml);
    text_add(&all->xml, "  </testsuite>\n");
    all->total += suite.tests.total;
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        all->counts[outcome] += suite.tests.counts[outcome];
    text_free(&suite.tests.xml);
}

void report_junit(const struct assessment *assessment, struct text *out)
{
    const struct result *result = assessment->result;
    struct tests all = {0};
    for (size_t i = 0; i < result->case_count; i++)
        suite_write(assessment, i, &all);
    text_add(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"abload\"");
    counts_write(&all, out);
    text_format(out, ">\n%s</testsuites>\n", text_string(&all.xml));
    text_free(&all.xml);
}

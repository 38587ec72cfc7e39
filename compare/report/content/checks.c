/* The checks that a CI system shows. */
#include <math.h>

#include "compare/judge/exception.h"
#include "compare/judge/figure.h"
#include "compare/report/content/sections.h"
#include "compare/report/content/words.h"
#include "compare/study/describe.h"

static const enum check_outcome verdict_outcomes[] = {[VERDICT_PASS] = CHECK_PASSED,
                                                      [VERDICT_INCONCLUSIVE] = CHECK_SKIPPED,
                                                      [VERDICT_INVALID] = CHECK_ERROR,
                                                      [VERDICT_REGRESSION] = CHECK_FAILURE};

struct case_suite {
    struct report *report;
    struct suite *suite;
    const struct result_case *source;
    const struct judgement *judgement;
};

static void check_add(const struct case_suite *own, const char *kind, const char *subject,
                      enum check_outcome outcome, const char *message)
{
    const char *name = arena_format(&own->report->arena, "%s %s%s", kind, subject,
                                    own->source->diff.is_unpaired ? " (unpaired)" : "");
    report_add_check(own->report, own->suite,
                     (struct check){own->source->name, name, message, .outcome = outcome});
}

static void gate_describe(const struct metric_judgement *judged, struct text *out)
{
    enum metric metric = judged->metric;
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

/* Nothing passes or fails in an invalid case, whose own check carries the error. */
static void rule_add(const struct case_suite *own, const char *kind, const char *key,
                     enum check_outcome outcome, struct text *message)
{
    if (own->judgement->verdict == VERDICT_INVALID) {
        outcome = CHECK_SKIPPED;
        text_add(message, "; the case is invalid");
    }
    check_add(own, kind, key, outcome, block_keep(&own->report->answer, message));
}

static void gate_add(const struct case_suite *own, const struct metric_judgement *judged)
{
    enum check_outcome outcome = metric_fails_gate(judged) ? CHECK_FAILURE : CHECK_PASSED;
    if (metric_is_open(judged) || judged->target_met == TARGET_NONE)
        outcome = CHECK_SKIPPED;
    struct text message = {0};
    gate_describe(judged, &message);
    rule_add(own, "gate", judged->key, outcome, &message);
}

static void limit_add(const struct case_suite *own, const struct metric_judgement *judged)
{
    static const enum check_outcome outcomes[] = {[TARGET_NONE] = CHECK_SKIPPED,
                                                  [TARGET_MET] = CHECK_PASSED,
                                                  [TARGET_MISSED] = CHECK_FAILURE};
    struct text message = {0};
    describe_limit(&judged->limit, judged->metric, &message);
    text_format(&message, ": %s", words_limit_outcome(judged, "broken", &own->report->arena));
    rule_add(own, "limit", judged->key, outcomes[judged->limit_met], &message);
}

static struct strings output_make(const struct judgement *judgement, bool is_rejudged,
                                  struct arena *arena)
{
    struct strings lines = {0};
    strings_add(
        &lines, arena,
        arena_format(arena, "%s: %s", verdict_name(judgement->verdict), judgement->headline));
    if (is_rejudged)
        strings_add(&lines, arena, "Judged again, by other rules than it ran with.");
    for (size_t i = 0; i < judgement->finding_count; i++)
        strings_add(&lines, arena,
                    arena_format(arena, "%s: %s", judgement->findings[i].code,
                                 judgement->findings[i].message));
    if (judgement->next_step)
        strings_add(&lines, arena, arena_format(arena, "Next: %s", judgement->next_step));
    return lines;
}

static void case_add(struct report *report, const struct assessment *assessment, size_t index)
{
    const struct result_case *source = &assessment->result->cases[index];
    const struct judgement *judgement = &assessment->cases[index];
    struct case_suite own = {report, report_add_suite(report, source->name, source->elapsed_ns),
                             source, judgement};
    for (EACH_METRIC(judged, judgement)) {
        if (judged->is_gated)
            gate_add(&own, judged);
        if (judged->has_limit)
            limit_add(&own, judged);
    }
    /* The case is a check of its own where no gate or limit shows its verdict, as after a crash. */
    enum check_outcome outcome = verdict_outcomes[judgement->verdict];
    if (suite_count(own.suite, outcome) == 0)
        check_add(&own, "case", "verdict", outcome, judgement->headline);
    own.suite->output = output_make(judgement, assessment->result->is_rejudged, &report->arena);
    for (size_t arm = 0; arm < source->arm_count; arm++)
        if (source->arms[arm].revision.commit)
            strings_add(
                &own.suite->output, &report->arena,
                arena_format(&report->arena, "%s: %s", source->arms[arm].name,
                             revision_describe(&source->arms[arm].revision, &report->arena)));
}

/* An inconclusive answer is an error here, and not skipped. */
static void answers_add(struct report *report, const struct assessment *assessment)
{
    const struct result *result = assessment->result;
    uint64_t elapsed_ns = 0;
    for (size_t i = 0; i < result->case_count; i++)
        elapsed_ns += result->cases[i].elapsed_ns;
    struct suite *suite = report_add_suite(
        report, arena_format(&report->arena, "abload %s", result->command), elapsed_ns);
    for (size_t i = 0; i < assessment->conclusion.answer_count; i++) {
        const struct answer *answer = &assessment->conclusion.answers[i];
        enum verdict verdict = answer->verdict;
        report_add_check(report, suite,
                         (struct check){answer->scenario, answer->subject, answer->headline,
                                        verdict == VERDICT_INCONCLUSIVE ? CHECK_ERROR
                                                                        : verdict_outcomes[verdict],
                                        verdict == VERDICT_PASS ? NULL : verdict_name(verdict)});
    }
}

void checks_add(struct report *report, const struct assessment *assessment)
{
    for (size_t i = 0; i < assessment->conclusion.answering_cases; i++)
        case_add(report, assessment, i);
    if (assessment->conclusion.answer_count)
        answers_add(report, assessment);
}

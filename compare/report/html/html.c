#include "compare/report/html/html.h"

#include "compare/judge/breakdown.h"
#include "compare/report/html/sections.h"
#include "compare/report/sweep.h"
#include "compare/report/words.h"

static void head_write(const struct result *result, enum verdict verdict, struct text *out)
{
    markup(out,
           "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'/>\n"
           "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
           "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\"/>\n"
           "<meta name='viewport' content='width=device-width, initial-scale=1'/>\n"
           "<title>%s: %s</title>\n<style>\n",
           verdict_name(verdict), result->case_count == 1 ? result->cases->name : "abload");
    html_style(out);
    markup(out,
           "</style></head><body><main>\n"
           "<p class='masthead'><span><b>abload</b> %s</span><span>%s</span></p>\n",
           result->command, result->started);
}

static void load_write(const struct subject *subject, struct text *out)
{
    struct text line = {0};
    words_load(subject->judgement, subject->source, &line);
    markup(out, "<p class='note'><b>%s</b>: %s</p>\n", subject->source->name, text_string(&line));
    text_free(&line);
}

static void answer_write(const struct subject *subject, const char *heading, struct text *out)
{
    const struct judgement *judgement = subject->judgement;
    markup(out, "<header class='%s'>", tone_class(verdict_tone(judgement->verdict)));
    subject_badge(subject, out);
    if (!judgement->is_complete)
        markup_badge(out, TONE_PLAIN, "incomplete");
    markup(out, "<%s>%s</%s>\n", heading, judgement->headline, heading);
    load_write(subject, out);
    if (subject->source->hypothesis)
        markup(out, "<p><b>Hypothesis:</b> %s</p>\n", subject->source->hypothesis);
    if (judgement->next_step)
        markup(out, "<p><b>Next:</b> %s</p>\n", judgement->next_step);
    markup(out, "</header>\n");
}

static void tally_write(const struct result *result, const struct judgement *judgements,
                        enum verdict worst, struct text *out)
{
    size_t cases[VERDICT_REGRESSION + 1] = {0};
    for (size_t i = 0; i < result->case_count; i++)
        cases[judgements[i].verdict]++;
    markup(out, "<header class='%s'>", tone_class(verdict_tone(worst)));
    markup_badge(out, verdict_tone(worst), verdict_name(worst));
    if (result->case_count)
        markup(out, "<h1>%zu cases", result->case_count);
    else
        markup(out, "<h1>No case was measured");
    for (size_t verdict = COUNT_OF(cases); verdict-- > 0;)
        if (cases[verdict])
            markup(out, "%s%zu %s", verdict == worst ? ": " : ", ", cases[verdict],
                   verdict_name((enum verdict)verdict));
    struct text loads = {0};
    breakdown_describe_loads(result, judgements, &loads);
    markup(out, "</h1><p class='lines'>%s</p></header>\n", text_string(&loads));
    text_free(&loads);
}

static void notices_write(const struct result *result, struct text *out)
{
    if (result->is_rejudged)
        markup(out, "<p class='notice'><b>Judged again</b>, against other rules than those it was "
                    "measured with.</p>\n");
    if (result->planned_cases > result->case_count)
        markup(out, "<p class='notice'><b>Incomplete:</b> %zu of %zu planned cases ran.</p>\n",
               result->case_count, (size_t)result->planned_cases);
}

static void evidence_write(const struct subject *subject, struct text *out)
{
    html_figures(subject, out);
    html_intervals(subject, out);
    html_rules(subject, out);
    html_findings(subject, out);
    html_rounds(subject, out);
    html_latency(subject, out);
    html_timeline(subject, out);
    html_parts(subject, out);
    html_errors(subject, out);
    html_setup(subject, out);
}

static void sweep_case_write(const struct subject *subject, size_t number, struct text *out)
{
    text_format(out, "<details class='case'%s>",
                sweep_needs_attention(subject->judgement) ? " open=''" : "");
    markup(out, "<summary><b>%zu. %s</b> ", number, subject->source->name);
    subject_badge(subject, out);
    markup(out, "</summary><div id='case-%zu'>\n", number);
    answer_write(subject, "h2", out);
    evidence_write(subject, out);
    markup(out, "</div></details>\n");
}

void report_html(const struct assessment *assessment, struct text *out)
{
    const struct result *result = assessment->result;
    size_t count = result->case_count;
    struct arena arena = {0};
    const struct judgement *judgements = assessment->cases;
    struct subject *subjects = arena_allocate(&arena, count + 1, sizeof *subjects);
    for (size_t i = 0; i < count; i++) {
        subjects[i] = (struct subject){&result->cases[i], &judgements[i],
                                       evidence_gather(&result->cases[i], &arena), &arena};
    }
    enum verdict verdict = assessment->conclusion.verdict;
    head_write(result, verdict, out);
    if (count == 1)
        answer_write(subjects, "h1", out);
    else
        tally_write(result, judgements, verdict, out);
    notices_write(result, out);
    if (count == 1)
        evidence_write(subjects, out);
    if (count > 1)
        html_cases(subjects, count, out);
    for (size_t i = 0; count > 1 && i < count; i++)
        sweep_case_write(&subjects[i], i + 1, out);
    html_origin(result, out);
    markup(out, "</main></body></html>\n");
    arena_free(&arena);
}

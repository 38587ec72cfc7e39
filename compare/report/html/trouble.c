#include "compare/judge/figure.h"
#include "compare/report/html/sections.h"

void html_findings(const struct subject *subject, struct text *out)
{
    const struct judgement *judgement = subject->judgement;
    struct text body = {0};
    for (size_t i = 0; i < judgement->finding_count; i++) {
        const struct finding *finding = &judgement->findings[i];
        markup(&body, "<div class='item'><code>%s</code><p>%s</p>", finding->code,
               finding->message);
        if (finding->next_step != judgement->next_step)
            markup(&body, "<p class='note'>%s</p>", finding->next_step);
        if (finding->log_tail)
            markup(&body, "<pre>%s</pre>", finding->log_tail);
        markup(&body, "</div>\n");
    }
    markup_section(out, "Findings", NULL, &body);
}

static void outcomes_row(struct rows *grid, const char *name, const struct arm_summary *summary)
{
    const struct outcomes *outcomes = &summary->counts.outcomes;
    if (outcomes_scheduled(outcomes) == 0)
        return;
    grid_cell(grid, name);
    grid_cell(grid, units_count(outcomes->ok).text);
    grid_cell(grid, units_count(outcomes_failed(outcomes)).text);
    grid_cell(grid, units_count(outcomes_unsent(outcomes)).text);
    grid_cell(grid, figure_percent(summary->error_rate).text);
    grid_next(grid);
    for (size_t i = 0; i < summary->status_count; i++)
        markup(grid->out, "%s%zu\u00a0\u00d7\u00a0%s", i ? ", " : "",
               (size_t)summary->statuses[i].status, units_count(summary->statuses[i].replies).text);
}

static void causes_write(const char *name, const struct arm_summary *summary, struct text *out)
{
    const struct outcomes *outcomes = &summary->counts.outcomes;
    for (enum error_class kind = 0; kind < ERROR_CLASS_COUNT; kind++)
        if (outcomes->errors[kind])
            markup(out, "<div class='item'><b>%s: %s failed</b> <code>%s</code><p>%s%s</p></div>\n",
                   name, units_count(outcomes->errors[kind]).text, error_class_name(kind),
                   summary->causes[kind] ? "First cause: " : "", summary->causes[kind]);
    for (enum driver_fault fault = 0; fault < FAULT_COUNT; fault++)
        if (outcomes->unsent[fault])
            markup(out, "<div class='item'><b>%s: %s unsent</b> <code>%s</code></div>\n", name,
                   units_count(outcomes->unsent[fault]).text, driver_fault_name(fault));
}

void html_errors(const struct subject *subject, struct text *out)
{
    static const char *const headings[] = {"", "ok", "failed", "unsent", "error rate", "statuses"};
    const struct result_case *source = subject->source;
    struct text body = {0};
    struct rows grid = {.out = &body, .headings = headings, .count = COUNT_OF(headings)};
    for (size_t arm = 0; arm < source->arm_count; arm++)
        outcomes_row(&grid, source->arms[arm].name, &subject->judgement->arms[arm]);
    grid_end(&grid);
    for (size_t arm = 0; arm < source->arm_count; arm++)
        causes_write(source->arms[arm].name, &subject->judgement->arms[arm], &body);
    markup_section(out, "Requests and errors", NULL, &body);
}

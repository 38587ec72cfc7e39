/* What became of a case's exceptions and limits. */
#include "compare/judge/exception.h"
#include "compare/report/content/sections.h"
#include "compare/report/content/words.h"
#include "compare/study/describe.h"

void section_add_exceptions(struct block *answer, const struct case_view *view)
{
    struct block *section = block_add_section(answer, "Exceptions", "Exceptions", NULL);
    section->is_key = true;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct waiver *waiver = &view->judgement->metrics[metric].waiver;
        if (!waiver->exception)
            continue;
        bool is_applied = waiver->state == WAIVER_APPLIED;
        struct text terms = {0};
        text_format(&terms, "%s, ", metric_info(metric)->label);
        exception_describe(waiver->exception, &terms);
        struct block *note = block_add(section, BLOCK_NOTE, block_keep(section, &terms), NULL);
        block_add(note, BLOCK_NOTE,
                  is_applied ? "APPLIED, and the target is not met" : "not applied", waiver->why)
            ->tone = is_applied ? TONE_UNSURE : TONE_NEUTRAL;
        if (waiver->exception->reason)
            block_add(note, BLOCK_NOTE, "reason", waiver->exception->reason);
    }
}

void section_add_limits(struct block *answer, const struct case_view *view)
{
    static const enum tone tones[] = {
        [TARGET_NONE] = TONE_INVALID, [TARGET_MET] = TONE_GOOD, [TARGET_MISSED] = TONE_BAD};
    struct block *section = block_add_section(answer, "Limits", "Limits", NULL);
    section->is_key = true;
    for (EACH_METRIC(judged, view->judgement)) {
        if (!judged->has_limit)
            continue;
        struct text terms = {0};
        text_format(&terms, "%s ", judged->label);
        describe_limit(&judged->limit, judged->metric, &terms);
        block_add(section, BLOCK_NOTE, block_keep(section, &terms),
                  words_limit_outcome(judged, "BROKEN", section->arena))
            ->tone = tones[judged->limit_met];
    }
}

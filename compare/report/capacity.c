#include "compare/report/capacity.h"

#include "compare/judge/breakdown.h"
#include "compare/report/layout.h"
#include "compare/report/words.h"
#include "compare/study/sweep.h"

enum {
    LOG_LINES_SHOWN = 10
};

static void answer_write(const struct answer *answer, struct text *out)
{
    for (size_t i = 0; i < answer->details.count; i++)
        layout_line(out, 4, "  %s", answer->details.items[i]);
    const struct grid_column *columns = answer->table.columns;
    text_format(out, "\n  %8s %8s %10s %8s %12s %12s  %s\n", columns[0].heading, columns[1].heading,
                columns[2].heading, columns[3].heading, columns[4].heading, columns[5].heading,
                columns[6].heading);
    for (size_t i = 0; i < answer->table.cells.count; i += answer->table.column_count) {
        const char *const *row = answer->table.cells.items + i;
        layout_line(out, 69, "  %8s %8s %10s %8s %12s %12s  %s", row[0], row[1], row[2], row[3],
                    row[4], row[5], row[6]);
    }
    text_add(out, answer->finding_count ? "\n" : "");
    for (size_t i = 0; i < answer->finding_count; i++) {
        const struct finding *finding = &answer->findings[i];
        layout_line(out, 4, "  %s: %s %s", finding->code, finding->message, finding->next_step);
        if (finding->log_tail)
            layout_quote(out, finding->log_tail, LOG_LINES_SHOWN);
    }
}

void capacity_write_text(const struct assessment *assessment, struct text *out)
{
    const struct conclusion *conclusion = &assessment->conclusion;
    layout_line(out, 2, "%s: %s", words_banner(conclusion->verdict).text, conclusion->headline);
    for (size_t i = 0; i < conclusion->notes.count; i++)
        layout_line(out, 0, "%s", conclusion->notes.items[i]);
    for (size_t i = 0; i < conclusion->answer_count; i++) {
        const struct answer *answer = &conclusion->answers[i];
        if (conclusion->answer_count > 1) {
            text_add(out, "\n");
            layout_line(out, 2, "%s: %s", answer->subject, answer->headline);
        }
        answer_write(answer, out);
    }
    if (assessment->result->is_rejudged)
        text_format(out, "\n%s\n", WORDS_REJUDGED);
}

void breakdown_describe_loads(const struct result *result, const struct judgement *judgements,
                              struct text *out)
{
    struct arena arena = {0};
    struct conclusion conclusion = sweep_conclude(result, judgements, &arena);
    for (size_t i = 0; i < conclusion.notes.count; i++)
        text_format(out, "%s\n", conclusion.notes.items[i]);
    json_decref(conclusion.json);
    arena_free(&arena);
}

#include "compare/report/sweep.h"

#include <math.h>
#include <string.h>

#include "compare/judge/figure.h"
#include "compare/report/layout.h"

enum {
    CELL_WIDTH_MIN = 9,
    NAME_WIDTH_MIN = 4,
    VERDICT_WIDTH = 17
};

struct table {
    enum metric columns[SWEEP_COLUMNS_MAX];
    size_t column_count;
    int name_width;
    bool shares_name; /* the parameters alone tell the rows apart */
};

static void params_write(const struct pairs *params, struct text *out)
{
    for (size_t i = 0; i < params->count; i++)
        text_format(out, "%s%s=%s", out->length ? " " : "", params->items[i].key,
                    params->items[i].value ? params->items[i].value : "");
}

/* A case with parameters is named "scenario [key=value]". */
static size_t scenario_name_length(const struct result_case *source)
{
    const char *bracket = source->params.count ? strstr(source->name, " [") : NULL;
    return bracket ? (size_t)(bracket - source->name) : strlen(source->name);
}

static bool case_is_excepted(const struct judgement *judgement)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (judgement->metrics[metric].waiver.state == WAIVER_APPLIED)
            return true;
    return false;
}

bool sweep_needs_attention(const struct judgement *judgement)
{
    return judgement->verdict != VERDICT_PASS || judgement->caution || case_is_excepted(judgement);
}

/* 0 leaves a metric out; the highest get the columns. */
static int metric_interest(const struct result *result, const struct judgement *judgements,
                           enum metric metric)
{
    int most = 0;
    for (size_t i = 0; i < result->case_count; i++) {
        const struct metric_judgement *judged = &judgements[i].metrics[metric];
        bool is_run = result->cases[i].arm_count == 1;
        int interest = metric <= METRIC_CPU_PER_REQUEST || metric == METRIC_LATENCY_P99;
        interest += 2 * (judged->is_gated || judged->has_limit);
        interest += 4 * (judged->target_met == TARGET_MISSED || judged->limit_met == TARGET_MISSED);
        if (!isnan(is_run ? judged->arms[0].value : judged->change) && interest > most)
            most = interest;
    }
    return most;
}

static int cell_width(enum metric metric)
{
    return (int)fmax(CELL_WIDTH_MIN, (double)strlen(metric_info(metric)->label));
}

static void row_name(const struct table *table, const struct result_case *source, struct text *out)
{
    if (table->shares_name)
        params_write(&source->params, out);
    else
        text_add(out, source->name);
}

size_t sweep_choose_columns(const struct result *result, const struct judgement *judgements,
                            enum metric columns[SWEEP_COLUMNS_MAX])
{
    size_t count = 0;
    int interests[METRIC_COUNT];
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        interests[metric] = metric_interest(result, judgements, metric);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        size_t ahead = 0;
        for (enum metric other = 0; other < METRIC_COUNT; other++)
            ahead += interests[other] + (other < metric) > interests[metric];
        if (interests[metric] > 0 && ahead < SWEEP_COLUMNS_MAX)
            columns[count++] = metric;
    }
    return count;
}

static struct table table_plan(const struct result *result, const struct judgement *judgements)
{
    struct table table = {.name_width = NAME_WIDTH_MIN, .shares_name = true};
    table.column_count = sweep_choose_columns(result, judgements, table.columns);
    int room = LAYOUT_COLUMNS - VERDICT_WIDTH - 4;
    for (size_t i = 0; i < table.column_count; i++)
        room -= cell_width(table.columns[i]) + 2;
    for (size_t i = 0; i < result->case_count; i++) {
        const struct result_case *source = &result->cases[i];
        size_t length = scenario_name_length(source);
        table.shares_name &= source->params.count > 0 &&
                             length == scenario_name_length(result->cases) &&
                             strncmp(source->name, result->cases->name, length) == 0;
    }
    for (size_t i = 0; i < result->case_count; i++) {
        struct text name = {0};
        row_name(&table, &result->cases[i], &name);
        table.name_width = (int)fmax(table.name_width, fmin(room, (double)name.length));
        text_free(&name);
    }
    return table;
}

static void row_write(const struct table *table, const struct result_case *source,
                      const struct judgement *judgement, struct text *out)
{
    struct text name = {0};
    struct text cells = {0};
    row_name(table, source, &name);
    if (name.length > (size_t)table->name_width) {
        layout_line(out, 4, "  %s", name.bytes);
        text_free(&name);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        enum metric metric = table->columns[i];
        const struct metric_judgement *judged = &judgement->metrics[metric];
        struct quantity cell = source->arm_count > 1 ? figure_change(metric, judged->change)
                                                     : figure_value(metric, judged->arms[0].value);
        bool is_bound = source->arm_count == 1 && judged->arms[0].is_lower_bound;
        text_format(&cells, "%*s%s", cell_width(metric) + 2 - (int)strlen(cell.text),
                    is_bound ? ">=" : "", cell.text);
    }
    bool is_excepted = judgement->verdict == VERDICT_PASS && case_is_excepted(judgement);
    layout_line(out, 4, "  %-*s%s  %s%s", table->name_width, text_string(&name),
                text_string(&cells), verdict_name(judgement->verdict),
                is_excepted ? " by exception" : "");
    text_free(&name);
    text_free(&cells);
}

static const struct finding *finding_in_brief(const struct judgement *judgement, const char *code)
{
    for (size_t i = 0; !sweep_needs_attention(judgement) && i < judgement->finding_count; i++)
        if (strcmp(judgement->findings[i].code, code) == 0)
            return &judgement->findings[i];
    return NULL;
}

/* Each code once, with the number of cases that have it. */
static void findings_count(const struct judgement *judgements, size_t count, struct text *out)
{
    struct text codes = {0};
    for (size_t first = 0; first < count; first++) {
        for (size_t k = 0; k < judgements[first].finding_count; k++) {
            const char *code = judgements[first].findings[k].code;
            size_t earlier = 0;
            size_t cases = 0;
            for (size_t i = 0; i < count && earlier == 0; i++)
                *(i < first ? &earlier : &cases) += finding_in_brief(&judgements[i], code) != NULL;
            if (earlier == 0 && finding_in_brief(&judgements[first], code))
                text_format(&codes, "%s%s (%zu)", codes.length ? ", " : "", code, cases);
        }
    }
    if (codes.length)
        layout_line(out, 4, "  * findings in passing cases, which --json has in full: %s",
                    codes.bytes);
    text_free(&codes);
}

void sweep_write(const struct result *result, const struct judgement *judgements, struct text *out)
{
    struct table table = table_plan(result, judgements);
    struct text labels = {0};
    for (size_t i = 0; i < table.column_count; i++)
        text_format(&labels, "  %*s", cell_width(table.columns[i]),
                    metric_info(table.columns[i])->label);
    text_add(out, "\n");
    layout_line(out, 4, "  %-*s%s  verdict", table.name_width, "case", text_string(&labels));
    text_free(&labels);
    for (size_t i = 0; i < result->case_count; i++)
        row_write(&table, &result->cases[i], &judgements[i], out);
    findings_count(judgements, result->case_count, out);
}

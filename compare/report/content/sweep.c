/* The table and the charts across the cases of a result. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compare/judge/figure.h"
#include "compare/report/content/sections.h"
#include "compare/report/content/words.h"

enum {
    BRIEF_COLUMNS_MAX = 4,
    CELL_WIDTH_MIN = 9
};

/* 0 leaves a metric out; the highest get the columns where there are only a few. */
static int metric_interest(const struct assessment *assessment, enum metric metric)
{
    int most = 0;
    for (size_t i = 0; i < assessment->result->case_count; i++) {
        const struct metric_judgement *judged = &assessment->cases[i].metrics[metric];
        bool is_run = assessment->result->cases[i].arm_count == 1;
        int interest = metric_info(metric)->shown == SHOWN_ALWAYS || metric == METRIC_LATENCY_P99;
        interest += 2 * (judged->is_gated || judged->has_limit);
        interest += 4 * (judged->target_met == TARGET_MISSED || judged->limit_met == TARGET_MISSED);
        if (!isnan(is_run ? judged->arms[0].value : judged->change) && interest > most)
            most = interest;
    }
    return most;
}

/* Fills in a column for each metric that says something of these cases; returns their number. */
static size_t columns_choose(const struct assessment *assessment, enum metric *metrics,
                             struct column *columns)
{
    size_t count = 0;
    int interests[METRIC_COUNT];
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        interests[metric] = metric_interest(assessment, metric);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (interests[metric] == 0)
            continue;
        size_t ahead = 0;
        for (enum metric other = 0; other < METRIC_COUNT; other++)
            ahead += interests[other] + (other < metric) > interests[metric];
        const char *label = metric_info(metric)->label;
        metrics[count] = metric;
        columns[count++] =
            (struct column){label, .width = 1 + (int)fmax(CELL_WIDTH_MIN, (double)strlen(label)),
                            .only = ahead < BRIEF_COLUMNS_MAX ? 0 : MEDIUM_PAGE};
    }
    return count;
}

/* Whether the parameters alone tell the cases apart. */
static bool cases_share_scenario(const struct result *result)
{
    for (size_t i = 0; i < result->case_count; i++)
        if (result->cases[i].params.count == 0 || result->cases->params.count == 0 ||
            strcmp(result->cases[i].scenario, result->cases->scenario) != 0)
            return false;
    return true;
}

static void case_add(struct block *table, const struct assessment *assessment, size_t index,
                     const enum metric *metrics, size_t count)
{
    const struct result_case *source = &assessment->result->cases[index];
    const struct judgement *judgement = &assessment->cases[index];
    struct text params = {0};
    for (size_t i = 0; i < source->params.count; i++)
        text_format(&params, "%s%s=%s", i ? " " : "", source->params.items[i].key,
                    source->params.items[i].value ? source->params.items[i].value : "");
    struct cell *cells =
        TABLE_ADD(table, cases_share_scenario(assessment->result) ? params.bytes : source->name,
                  source->name)
            ->cells;
    text_free(&params);
    cells[1].link = index + 1;
    for (size_t i = 0; i < count; i++) {
        const struct metric_judgement *judged = &judgement->metrics[metrics[i]];
        TABLE_ADD(table, source->arm_count > 1
                             ? figure_change(metrics[i], judged->change).text
                             : words_arm_figure(&judgement->metrics[metrics[i]], 0).text);
        if (metric_fails_gate(judged) || judged->limit_met == TARGET_MISSED)
            cells[2 + i].tone = TONE_BAD;
    }
    bool is_excepted = judgement->verdict == VERDICT_PASS && case_is_excepted(judgement);
    TABLE_ADD(table, is_excepted ? "pass by exception" : verdict_name(judgement->verdict), NULL);
    cells[3 + count] = words_case_verdict(judgement);
}

static bool case_hides_finding(const struct judgement *judgement, const char *code)
{
    for (size_t i = 0; !case_needs_attention(judgement) && i < judgement->finding_count; i++)
        if (strcmp(judgement->findings[i].code, code) == 0)
            return true;
    return false;
}

/* For the cases that a terminal does not show: each code once, with how many have it. */
static void findings_count(struct block *table, const struct judgement *judgements, size_t count)
{
    struct text codes = {0};
    for (size_t first = 0; first < count; first++) {
        for (size_t k = 0; k < judgements[first].finding_count; k++) {
            const char *code = judgements[first].findings[k].code;
            size_t earlier = 0;
            size_t cases = 0;
            for (size_t i = 0; i < count && earlier == 0; i++)
                *(i < first ? &earlier : &cases) += case_hides_finding(&judgements[i], code);
            if (earlier == 0 && case_hides_finding(&judgements[first], code))
                text_format(&codes, "%s%s (%zu)", codes.length ? ", " : "", code, cases);
        }
    }
    if (codes.length)
        block_add(table, BLOCK_NOTE, "findings in passing cases, which --json has in full",
                  block_keep(table, &codes))
            ->only = MEDIUM_TERMINAL;
}

/* Cases make a curve when each has a rate of its own and nothing else tells them apart. */
static bool cases_differ_in_rate(const struct result_case *cases, size_t count)
{
    const struct pairs *first = &cases->params;
    size_t varying = 0;
    for (size_t k = 0; k < first->count; k++) {
        bool varies = false;
        for (size_t i = 1; i < count; i++) {
            const char *value = pairs_find(&cases[i].params, first->items[k].key);
            varies |= !value || !first->items[k].value || strcmp(value, first->items[k].value) != 0;
        }
        varying += varies;
    }
    for (size_t i = 0; i < count; i++) {
        const struct plan *plan = &cases[i].plan;
        if (!(plan->rate > 0) || plan->rate_from_pilot || !plan->phases[PHASE_EQUAL_LOAD].is_run)
            return false;
        for (size_t k = 0; k < i; k++)
            if (cases[k].plan.rate == plan->rate)
                return false;
    }
    return varying <= 1;
}

static int point_order(const void *left, const void *right)
{
    double gap = ((const struct chart_point *)left)->x - ((const struct chart_point *)right)->x;
    return (gap > 0) - (gap < 0);
}

static double case_place(const struct result *result, size_t index, const struct chart_axis *x)
{
    return x->unit == AXIS_RATE ? result->cases[index].plan.rate : (double)index + 1;
}

static void values_chart(struct block *section, const struct assessment *assessment,
                         enum metric metric, struct chart_axis x)
{
    const struct result *result = assessment->result;
    const struct metric_info *info = metric_info(metric);
    struct chart_axis y = {axis_unit_of_value(metric), .is_log = info->is_latency,
                           .has_zero = true};
    struct block *block = arms_chart_add(section, result->cases, info->label, x, y);
    struct chart *chart = &block->chart;
    chart->has_marks = true;
    chart->has_lines = x.unit == AXIS_RATE;
    chart->is_paired = !chart->has_lines;
    for (size_t i = 0; i < result->case_count; i++) {
        for (size_t arm = 0; arm < result->cases[i].arm_count; arm++) {
            const struct metric_arm *figures = &assessment->cases[i].metrics[metric].arms[arm];
            chart_add(chart, arm, case_place(result, i, &x), figures->value);
            if (figures->is_lower_bound)
                block->text = "Some of these figures are only lower bounds.";
        }
    }
    for (size_t arm = 0; arm < ARMS_MAX && chart->series[arm].count; arm++)
        qsort(chart->series[arm].points, chart->series[arm].count, sizeof(struct chart_point),
              point_order);
}

static void changes_chart(struct block *section, const struct assessment *assessment,
                          enum metric metric, struct chart_axis x)
{
    const struct metric_info *info = metric_info(metric);
    struct block *block =
        block_add_chart(section, arena_format(section->arena, "change in %s", info->label), x,
                        (struct chart_axis){axis_unit_of_change(metric), .has_zero = true});
    double margin = assessment->cases->metrics[metric].margin;
    for (size_t i = 0; i < assessment->result->case_count; i++) {
        const struct metric_judgement *judged = &assessment->cases[i].metrics[metric];
        struct chart_point *point = chart_add(
            &block->chart, ARM_CANDIDATE, case_place(assessment->result, i, &x), judged->change);
        point->low = judged->low;
        point->high = judged->high;
        if (judged->margin != margin)
            margin = 0; /* only one that all cases share is drawn */
    }
    block->chart.has_marks = true;
    block->chart.margin = info->more_is_better ? -margin : margin;
    block->text =
        margin != 0 ? "With intervals. The shaded part is beyond the margin." : "With intervals.";
}

void section_add_sweep(struct block *answer, const struct assessment *assessment)
{
    const struct result *result = assessment->result;
    bool compares = result->cases->arm_count > 1;
    enum metric metrics[METRIC_COUNT];
    struct column columns[METRIC_COUNT + 4] = {
        {"case", .is_left = true, .width = 4, .only = MEDIUM_TERMINAL},
        {"case", .is_left = true, .only = MEDIUM_DOCUMENT}};
    size_t count = columns_choose(assessment, metrics, &columns[2]);
    columns[2 + count] =
        (struct column){"verdict", .is_left = true, .width = 17, .only = MEDIUM_TERMINAL};
    columns[3 + count] = (struct column){"verdict", .is_left = true, .only = MEDIUM_DOCUMENT};
    struct block *section = block_add_section(
        answer, "Cases", NULL, compares ? "Changes from baseline to candidate." : NULL);
    section->is_key = true;
    struct block *table = block_add_table(section, TABLE_GRID, columns, count + 4);
    for (size_t i = 0; i < result->case_count; i++)
        case_add(table, assessment, i, metrics, count);
    findings_count(table, assessment->cases, result->case_count);

    section = block_add_section(answer, "Across cases", NULL, NULL);
    bool is_by_rate = cases_differ_in_rate(result->cases, result->case_count);
    struct chart_axis x = {is_by_rate ? AXIS_RATE : AXIS_ORDINAL,
                           .title = is_by_rate ? "offered rate" : "case"};
    for (size_t i = 0; i < count; i++) {
        values_chart(section, assessment, metrics[i], x);
        if (compares)
            changes_chart(section, assessment, metrics[i], x);
    }
}

#include "compare/study/history.h"

#include <math.h>
#include <string.h>

#include "compare/judge/figure.h"
#include "compare/result/json.h"
#include "compare/study/chain.h"
#include "compare/study/joining.h"

/* One chain, on its way into a conclusion. */
struct telling {
    const struct result *result;
    const struct chain *chain;
    struct arena *arena;
};

static bool history_accept(const struct result *stored, const char *path, struct error *error)
{
    if (strcmp(stored->command, "compare") != 0)
        return error_set(error, "%s is a result of `%s`, and history takes those of `compare`",
                         path, stored->command);
    for (size_t i = 0; i < stored->case_count; i++)
        if (!stored->cases[i].arms[ARM_BASELINE].revision.commit ||
            !stored->cases[i].arms[ARM_CANDIDATE].revision.commit)
            return error_set(
                error,
                "%s does not say which commits it compared; measure with --baseline-ref, "
                "or start each arm in its own git checkout",
                path);
    return true;
}

static bool history_combine(struct result *joined, const struct result *stored,
                            const struct invocation *invocation, struct error *error)
{
    (void)error;
    *joined = (struct result){.command = "history", .totals = invocation->scenarios->rules};
    for (size_t i = 0; i < invocation->result_paths.count; i++)
        result_join(joined, &stored[i], invocation->result_paths.items[i]);
    return true;
}

static bool metric_is_shown(const struct telling *telling, size_t index)
{
    const struct metric_judgement *metric = telling->chain->metrics[index];
    const struct chain *chain = telling->chain;
    if (chain_gate(telling->result, metric).origin != GATE_OFF)
        return true;
    if (metric->metric == METRIC_ERROR_RATE)
        return chain->point_count && chain->points[chain->point_count - 1].totals[index].sum != 0;
    return metric_info(metric->metric)->shown == SHOWN_ALWAYS || metric->is_gated;
}

static const char *total_describe(const struct total *total, enum metric metric,
                                  struct arena *arena)
{
    struct total_figures figures = total_figures(total, metric);
    return arena_format(arena, "%s (%s to %s)", figure_change(metric, figures.change).text,
                        figure_change(metric, figures.low).text,
                        figure_change(metric, figures.high).text);
}

/* A step is a commit whose own change is sure, and as large as a gate's usual margin. */
static struct strings point_marks(const struct telling *telling, size_t index)
{
    const struct chain *chain = telling->chain;
    const struct chain_point *point = &chain->points[index];
    bool is_step = false, is_gap = false;
    for (size_t i = 0; i < chain->metric_count; i++) {
        if (!metric_is_shown(telling, i))
            continue;
        enum metric metric = chain->metrics[i]->metric;
        struct total_figures step = total_figures(&point->steps[i], metric);
        is_step |= step.low * step.high > 0 &&
                   fabs(step.change) >= metric_margin(&(struct rules){0}, metric);
        is_gap |= point->steps[i].gaps > 0;
    }
    const struct {
        bool holds;
        const char *mark;
    } marks[] = {{is_step, "step"},
                 {is_gap, "gap"},
                 {point->changes_method, "new method"},
                 {point->changes_machine, "new machine"},
                 {point->revision->is_dirty, "dirty"}};
    struct strings found = {0};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (marks[i].holds)
            strings_add(&found, telling->arena, marks[i].mark);
    return found;
}

static struct grid table_make(const struct telling *telling)
{
    const struct chain *chain = telling->chain;
    struct arena *arena = telling->arena;
    struct grid_column *columns = arena_allocate(arena, chain->metric_count + 3, sizeof *columns);
    struct grid table = {.columns = columns};
    columns[table.column_count++] = (struct grid_column){"commit", true};
    for (size_t i = 0; i < chain->metric_count; i++)
        if (metric_is_shown(telling, i))
            columns[table.column_count++] = (struct grid_column){chain->metrics[i]->label, false};
    columns[table.column_count++] = (struct grid_column){"marks", true};
    for (size_t index = 0; index < chain->point_count; index++) {
        const struct chain_point *point = &chain->points[index];
        strings_add(
            &table.cells, arena,
            arena_format(arena, "%zu. %s", index,
                         revision_describe(&(struct revision){.commit = point->revision->commit,
                                                              .subject = point->revision->subject},
                                           arena)));
        for (size_t i = 0; i < chain->metric_count; i++)
            if (metric_is_shown(telling, i))
                strings_add(
                    &table.cells, arena,
                    index ? total_describe(&point->totals[i], chain->metrics[i]->metric, arena)
                          : "");
        struct strings marks = point_marks(telling, index);
        const char *listed = "";
        for (size_t i = 0; i < marks.count; i++)
            listed = arena_format(arena, "%s%s%s", listed, i ? ", " : "", marks.items[i]);
        strings_add(&table.cells, arena, listed);
    }
    return table;
}

static struct curve curve_make(const struct telling *telling, size_t index)
{
    const struct chain *chain = telling->chain;
    const struct metric_judgement *metric = chain->metrics[index];
    struct curve curve = {
        .title = metric->label,
        .along = "commit, as numbered in the table",
        .metric = metric->metric,
        .margin = chain_gate(telling->result, metric).margin,
        .count = chain->point_count,
        .points = arena_allocate(telling->arena, chain->point_count + 1, sizeof *curve.points)};
    curve.caption = "The change since the first commit, with 95% intervals.";
    for (size_t i = 0; i < chain->point_count; i++) {
        struct total_figures total = total_figures(&chain->points[i].totals[index], metric->metric);
        curve.points[i] = (struct curve_point){total.change, total.low, total.high};
        struct strings marks = point_marks(telling, i);
        for (size_t k = 0; k < marks.count; k++)
            curve.caption =
                arena_format(telling->arena, "%s At %zu: %s.", curve.caption, i, marks.items[k]);
    }
    return curve;
}

/* What a gap hides could be anything, so it keeps a gate from holding, but not from failing. */
static enum verdict total_judge(const struct total *total, enum metric metric, double margin)
{
    struct total_figures figures = total_figures(total, metric);
    bool falls = metric_info(metric)->more_is_better;
    if ((falls ? -figures.high : figures.low) > margin)
        return VERDICT_REGRESSION;
    return (falls ? -figures.low : figures.high) <= margin && !total->gaps ? VERDICT_PASS
                                                                           : VERDICT_INCONCLUSIVE;
}

static struct answer answer_make(const struct telling *telling)
{
    static const char *const outcomes[] = {[VERDICT_PASS] = "within",
                                           [VERDICT_INCONCLUSIVE] = "undecided against",
                                           [VERDICT_REGRESSION] = "beyond"};
    const struct chain *chain = telling->chain;
    struct arena *arena = telling->arena;
    struct answer answer = {.scenario = chain->name,
                            .subject = chain->name,
                            .verdict = VERDICT_INVALID,
                            .headline = "no comparison is of two different commits"};
    if (!chain->point_count)
        return answer;
    answer.verdict = VERDICT_PASS;
    answer.table = table_make(telling);
    answer.curves = arena_allocate(arena, chain->metric_count + 1, sizeof *answer.curves);
    answer.headline = arena_format(arena, "over %zu commits", chain->point_count);
    size_t gaps = 0;
    for (size_t i = 0; i < chain->metric_count; i++) {
        if (!metric_is_shown(telling, i))
            continue;
        const struct metric_judgement *metric = chain->metrics[i];
        const struct total *total = &chain->points[chain->point_count - 1].totals[i];
        struct gate gate = chain_gate(telling->result, metric);
        enum verdict verdict =
            gate.origin ? total_judge(total, metric->metric, gate.margin) : VERDICT_PASS;
        answer.verdict = verdict > answer.verdict ? verdict : answer.verdict;
        answer.headline = arena_format(
            arena, "%s%s %s %s%s", answer.headline, answer.curve_count ? ";" : ":", metric->label,
            total_describe(total, metric->metric, arena),
            gate.origin ? arena_format(arena, ", %s its margin of %s", outcomes[verdict],
                                       figure_margin(metric->metric, gate.margin).text)
                        : "");
        answer.curves[answer.curve_count++] = curve_make(telling, i);
        gaps = greatest(gaps, total->gaps);
    }
    strings_add(&answer.details, arena,
                "Each figure is the change since the first commit, with its 95% interval.");
    if (gaps) {
        answer.headline =
            arena_format(arena, "%s; %zu gap%s", answer.headline, gaps, figure_plural(gaps));
        strings_add(&answer.details, arena,
                    "What changed in a gap was not measured, and is not in the totals: compare "
                    "the commit that is marked with the one before it.");
    }
    if (chain->unused)
        strings_add(&answer.details, arena,
                    arena_format(arena,
                                 "Not used: %zu that repeat a commit, or compare one with itself.",
                                 chain->unused));
    return answer;
}

static const struct grid_column csv_columns[] = {
    {"scenario", true},    {"commit", true},        {"subject", true},        {"metric", true},
    {"cumulative", false}, {"interval_low", false}, {"interval_high", false}, {"gaps", false}};

static void point_export(const struct telling *telling, size_t index, json_t *points,
                         struct grid *csv)
{
    const struct chain *chain = telling->chain;
    const struct chain_point *point = &chain->points[index];
    struct arena *arena = telling->arena;
    json_t *cumulative = json_object(), *intervals = json_object(), *marks = json_array();
    for (size_t i = 0; i < chain->metric_count; i++) {
        struct total_figures total = total_figures(&point->totals[i], chain->metrics[i]->metric);
        json_put(cumulative, chain->metrics[i]->key, json_from_figure(total.change));
        json_put(intervals, chain->metrics[i]->key, interval_to_json(total.low, total.high));
        grid_add_row(csv,
                     (const char *[]){chain->name, point->revision->commit,
                                      point->revision->subject ? point->revision->subject : "",
                                      chain->metrics[i]->key,
                                      arena_format(arena, "%.7g", total.change),
                                      arena_format(arena, "%.7g", total.low),
                                      arena_format(arena, "%.7g", total.high),
                                      arena_format(arena, "%zu", point->totals[i].gaps)},
                     arena);
    }
    struct strings found = point_marks(telling, index);
    for (size_t i = 0; i < found.count; i++)
        json_array_append_new(marks, json_string(found.items[i]));
    json_array_append_new(
        points, json_pack("{so so so so so so so}", "scenario", json_from_string(chain->name),
                          "commit", json_from_string(point->revision->commit), "subject",
                          json_from_string(point->revision->subject), "case",
                          point->link == SIZE_MAX ? json_null() : json_from_unsigned(point->link),
                          "marks", marks, "cumulative", cumulative, "intervals", intervals));
}

static bool totals_are_gated(const struct rules *totals)
{
    for (size_t i = 0; i < rules_count(totals); i++)
        if (rules_at(totals, i).gate.origin != GATE_OFF)
            return true;
    return false;
}

static struct conclusion history_conclude(const struct result *result,
                                          const struct judgement *judgements, struct arena *arena)
{
    struct conclusion made = {
        .is_complete = true,
        .csv = {.columns = csv_columns, .column_count = COUNT_OF(csv_columns)}};
    json_t *points = json_array();
    for (size_t first = 0; first < result->case_count; first++) {
        size_t told = 0;
        while (told < made.answer_count &&
               strcmp(made.answers[told].scenario, chain_name(&result->cases[first])) != 0)
            told++;
        if (told < made.answer_count)
            continue;
        struct chain chain = chain_make(result, judgements, first, arena);
        struct telling telling = {result, &chain, arena};
        made.answers = arena_extend(arena, made.answers, made.answer_count, sizeof *made.answers);
        struct answer *answer = &made.answers[made.answer_count++];
        *answer = answer_make(&telling);
        if (answer->verdict >= made.verdict) {
            made.verdict = answer->verdict;
            made.headline = answer->headline;
        }
        for (size_t i = 0; i < chain.point_count; i++)
            point_export(&telling, i, points, &made.csv);
    }
    if (made.answer_count > 1)
        made.headline = arena_format(arena, "the worst of %zu scenarios", made.answer_count);
    if (made.verdict == VERDICT_PASS && !totals_are_gated(&result->totals)) {
        made.reservation = "trend";
        strings_add(&made.notes, arena,
                    "Nothing is gated. To fail on a total, add --gate cpu_per_request=5%.");
    }
    made.json = json_pack("{s{so so}}", "history", "headline", json_from_string(made.headline),
                          "points", points);
    return made;
}

const struct study history_study = {
    .accept = history_accept,
    .combine = history_combine,
    .conclude = history_conclude,
};

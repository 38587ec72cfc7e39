#include "compare/study/sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compare/judge/evidence.h"
#include "compare/judge/figure.h"
#include "compare/judge/look.h"
#include "compare/judge/strain.h"
#include "compare/result/json.h"
#include "compare/study/describe.h"

#define NOTABLE_CHANGE 0.05

/* A comparison at a rate that the user gave. */
struct load {
    const char *series; /* what the case is, apart from its rate */
    const char *difference;
    double rate;
};

/* The case's name without the parameter that gave its rate. */
static const char *series_name(const struct result_case *source, struct arena *arena)
{
    const char *name = source->params.count ? source->scenario : source->name;
    bool has_rate = false;
    for (size_t i = 0; i < source->params.count; i++) {
        const struct pair *param = &source->params.items[i];
        const char *value = param->value ? param->value : "";
        double number = NAN;
        struct error ignored = {0};
        if (!has_rate && units_parse_number(value, &number, &ignored) &&
            number == source->plan.rate)
            has_rate = true;
        else
            name = arena_format(arena, "%s %s=%s", name, param->key, value);
    }
    return name;
}

/* How the arms differ under this load, or NULL. CPU per request is left out: it differs at any. */
static const char *difference_find(const struct result_case *source,
                                   const struct judgement *judgement, struct arena *arena)
{
    static const enum metric felt[] = {METRIC_ERROR_RATE, METRIC_LATENCY_P50, METRIC_LATENCY_P99};
    struct evidence evidence = evidence_gather(source, arena);
    bool is_behind = strain_cannot_sustain(&evidence, ARM_CANDIDATE);
    if (is_behind != strain_cannot_sustain(&evidence, ARM_BASELINE))
        return is_behind ? "the candidate cannot sustain it" : "the baseline cannot sustain it";
    for (size_t i = 0; i < COUNT_OF(felt); i++) {
        const struct metric_judgement *judged = &judgement->metrics[felt[i]];
        bool has_moved =
            judged->verdict == METRIC_REGRESSION || judged->verdict == METRIC_IMPROVEMENT;
        if (has_moved && (felt[i] == METRIC_ERROR_RATE || fabs(judged->change) >= NOTABLE_CHANGE))
            return arena_format(arena, "%s %s", metric_info(felt[i])->label,
                                figure_change(felt[i], judged->change).text);
    }
    return NULL;
}

static int load_order(const void *left, const void *right)
{
    const struct load *first = left;
    const struct load *second = right;
    int order = strcmp(first->series, second->series);
    return order ? order : (first->rate > second->rate) - (first->rate < second->rate);
}

static struct quantity load_rate(const struct load *load)
{
    return figure_value(METRIC_THROUGHPUT, load->rate);
}

static void series_describe(const struct load *loads, size_t count, struct text *out)
{
    size_t parting = count;
    while (parting > 0 && loads[parting - 1].difference)
        parting--;
    text_add_printable(out, loads->series, strlen(loads->series));
    if (parting == count)
        text_format(out, ": no difference in latency or errors was shown at the highest rate, %s",
                    load_rate(&loads[count - 1]).text);
    else if (parting == 0)
        text_format(out, ": the arms differ from the lowest rate on, %s (%s)",
                    load_rate(loads).text, loads->difference);
    else
        text_format(out, ": the arms part at %s (%s); no difference was shown at %s",
                    load_rate(&loads[parting]).text, loads[parting].difference,
                    load_rate(&loads[parting - 1]).text);
    for (size_t i = 0; i < parting; i++)
        if (loads[i].difference)
            text_format(out, "; they differ at %s (%s)", load_rate(&loads[i]).text,
                        loads[i].difference);
    text_add(out, ".");
}

/* For each series of cases that differ only in their rate, the rate from which the arms differ. */
static struct strings loads_describe(const struct result *result,
                                     const struct judgement *judgements, struct arena *arena)
{
    struct load *loads = arena_allocate(arena, result->case_count + 1, sizeof *loads);
    size_t count = 0;
    for (size_t i = 0; i < result->case_count; i++) {
        const struct result_case *source = &result->cases[i];
        const struct plan *plan = &source->plan;
        if (source->arm_count < 2 || !plan->phases[PHASE_EQUAL_LOAD].is_run ||
            plan->rate_from_pilot || judgements[i].rounds < ROUNDS_MIN)
            continue;
        const char *difference = difference_find(source, &judgements[i], arena);
        if (difference || judgements[i].verdict != VERDICT_INVALID)
            loads[count++] = (struct load){series_name(source, arena), difference, plan->rate};
    }
    qsort(loads, count, sizeof *loads, load_order);
    struct strings sentences = {0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(loads[end].series, loads[first].series) == 0)
            end++;
        if (!(loads[first].rate < loads[end - 1].rate))
            continue;
        struct text sentence = {0};
        series_describe(loads + first, end - first, &sentence);
        strings_add(&sentences, arena, text_string(&sentence));
        text_free(&sentence);
    }
    return sentences;
}

/* Sets the verdict, the completeness and the headline. */
static void cases_tally(struct conclusion *made, const struct judgement *judgements, size_t count,
                        struct arena *arena)
{
    size_t verdicts[VERDICT_REGRESSION + 1] = {0};
    size_t cautions[CAUTION_MANY_ERRORS + 1] = {0};
    made->verdict = count ? VERDICT_PASS : VERDICT_INVALID;
    made->is_complete = true;
    for (size_t i = 0; i < count; i++) {
        verdicts[judgements[i].verdict]++;
        cautions[judgements[i].caution]++;
        made->is_complete &= judgements[i].is_complete;
        if (judgements[i].verdict > made->verdict)
            made->verdict = judgements[i].verdict;
    }
    made->reservation =
        made->verdict == VERDICT_PASS && cautions[CAUTION_MANY_ERRORS] ? "errors" : NULL;
    made->answering_cases = count;

    struct text tally = {0};
    text_format(&tally, "the worst of %zu cases (%s)", count, describe_verdicts(verdicts, arena));
    if (cautions[CAUTION_MANY_ERRORS])
        text_format(&tally, "; many requests failed in %zu", cautions[CAUTION_MANY_ERRORS]);
    if (cautions[CAUTION_LARGE_CHANGE])
        text_format(&tally, "; something without a gate is much worse in %zu",
                    cautions[CAUTION_LARGE_CHANGE]);
    made->headline = count == 1 ? judgements->headline : arena_string(arena, text_string(&tally));
    text_free(&tally);
}

struct conclusion sweep_conclude(const struct result *result, const struct judgement *judgements,
                                 struct arena *arena)
{
    struct conclusion made = {.notes = loads_describe(result, judgements, arena),
                              .notes_title = "Where (descriptive)"};
    cases_tally(&made, judgements, result->case_count, arena);
    struct text lines = {0};
    for (size_t i = 0; i < made.notes.count; i++)
        text_format(&lines, "%s\n", made.notes.items[i]);
    made.json = json_pack("{so}", "loads", json_from_string(lines.bytes));
    text_free(&lines);
    return made;
}

static size_t sweep_cases_max(const struct scenario *scenario)
{
    (void)scenario;
    return 1;
}

static bool sweep_propose(const struct study_state *state, struct proposal *next,
                          struct arena *arena)
{
    (void)arena;
    *next = (struct proposal){.scenario = *state->scenario};
    return state->result->case_count == state->first_case;
}

const struct study sweep_study = {
    .cases_max = sweep_cases_max,
    .propose = sweep_propose,
    .conclude = sweep_conclude,
};

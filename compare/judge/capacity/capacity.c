#include "compare/judge/capacity/capacity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compare/judge/capacity/findings.h"
#include "compare/judge/figure.h"

/* A search goes down to the lower of these, if a trial there still has a few requests. */
#define FLOOR_RATE 100.0
#define FLOOR_SHARE 0.02
#define FLOOR_REQUESTS 10.0

bool result_is_capacity(const struct result *result)
{
    return result->command && strcmp(result->command, "capacity") == 0;
}

static const char *trial_scenario(const struct result_case *trial)
{
    const char *name = pairs_find(&trial->params, CAPACITY_PARAM_SCENARIO);
    return name ? name : "";
}

static void search_aim(struct search *search, const struct result_case *trial, double ceiling)
{
    const char *given = pairs_find(&trial->params, CAPACITY_PARAM_REPETITIONS);
    uint32_t repetitions = given ? (uint32_t)strtoul(given, NULL, 10) : 0;
    double duration_s = (double)trial->plan.phases[PHASE_SATURATION].duration_ns / 1e9;
    search->repetitions = repetitions ? repetitions : 1;
    search->ceiling = ceiling;
    search->floor = fmax(fmin(FLOOR_RATE, FLOOR_SHARE * ceiling),
                         fmin(FLOOR_REQUESTS / duration_s, ceiling / 4));
}

const struct attempt *capacity_arm_note(struct capacity_arm *arm, const struct result *result,
                                        size_t index, struct arena *arena)
{
    const struct result_case *trial = &result->cases[index];
    if (!arm->first)
        *arm = (struct capacity_arm){
            .scenario = trial_scenario(trial), .name = trial->arms[0].name, .first = trial};
    arm->attempts = arena_extend(arena, arm->attempts, arm->attempt_count, sizeof *arm->attempts);
    struct attempt *attempt = &arm->attempts[arm->attempt_count];
    *attempt = attempt_judge(result, index, arena);
    if (attempt->outcome == ATTEMPT_CEILING)
        search_aim(&arm->search, trial, attempt->throughput);
    else if (attempt->outcome != ATTEMPT_INTERRUPTED && attempt->outcome != ATTEMPT_INVALID)
        search_note(&arm->search, attempt->rate, attempt->outcome == ATTEMPT_MET,
                    arm->attempt_count);
    arm->attempt_count++;
    return attempt;
}

double capacity_arm_next(const struct capacity_arm *arm)
{
    if (arm->attempt_count == 0)
        return NAN;
    enum attempt_outcome last = arm->attempts[arm->attempt_count - 1].outcome;
    if (last == ATTEMPT_INTERRUPTED || last == ATTEMPT_INVALID || search_is_full(&arm->search))
        return 0;
    return search_next(&arm->search);
}

static bool arm_has_limits(const struct capacity_arm *arm)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (arm->first->rules.limits[metric].has_max)
            return true;
    return false;
}

static struct quantity rate_figure(double rate)
{
    return figure_value(METRIC_THROUGHPUT, rate);
}

static void bracket_describe(const struct capacity_arm *arm, struct text *out)
{
    const struct rung *met = search_bracket(&arm->search).met;
    const char *meets = arm_has_limits(arm) ? "meets the limits" : "is sustained without errors";
    if (met) {
        text_format(out, "%s%s %s (%u of %u trial%s)", arm->is_driver_limited ? "at least " : "",
                    rate_figure(arm->rate).text, meets, met->met, met->trials,
                    figure_plural(met->trials));
    } else if (arm->is_complete && !arm->is_driver_limited) {
        text_format(out, "no rate %s", meets);
    } else {
        text_add(out, "no rate was found");
    }
    if (arm->why_missed)
        text_format(out, "; %s %s, %s", met || !arm->is_complete ? "at" : "even at",
                    rate_figure(arm->missed_rate).text, arm->why_missed);
}

/* A floor on throughput is a demand on the answer. */
static void arm_hold_demand(struct capacity_arm *arm, struct text *headline)
{
    const struct limit *demand = &arm->first->rules.limits[METRIC_THROUGHPUT];
    if (!demand->has_min || arm->rate >= demand->min)
        return;
    bool is_ruled_out = !arm->is_driver_limited && arm->missed_rate <= demand->min;
    arm->verdict = is_ruled_out ? VERDICT_REGRESSION : VERDICT_INCONCLUSIVE;
    text_format(headline, "; the required %s is %s", rate_figure(demand->min).text,
                is_ruled_out ? "not reached" : "neither shown nor ruled out");
}

static void arm_conclude(struct capacity_arm *arm, bool is_rejudged, struct arena *arena)
{
    struct bracket bracket = search_bracket(&arm->search);
    const struct attempt *last = &arm->attempts[arm->attempt_count - 1];
    struct attempt miss =
        bracket.missed ? arm->attempts[bracket.missed->latest] : (struct attempt){.rate = NAN};
    arm->rate = bracket.met ? bracket.met->rate : NAN;
    arm->missed_rate = miss.rate;
    arm->why_missed = miss.why;
    arm->is_driver_limited = miss.outcome == ATTEMPT_DRIVER;
    arm->is_complete = arm->search.ceiling > 0 && search_next(&arm->search) == 0;
    arm->is_confirmed = arm->is_complete && bracket.met;

    struct text headline = {0};
    arm->verdict = VERDICT_INCONCLUSIVE;
    if (last->outcome == ATTEMPT_INVALID) {
        arm->verdict = VERDICT_INVALID;
        text_format(&headline, "%s%s", last->why, bracket.met ? "; until then, " : "");
    } else if (!arm->is_complete) {
        text_format(&headline, "%s, so nothing is confirmed: ",
                    last->outcome == ATTEMPT_INTERRUPTED ? "interrupted"
                    : is_rejudged                        ? "the search ran with other limits"
                    : search_is_full(&arm->search)       ? "the trials do not agree"
                                                         : "out of time (--max-time)");
    } else if (bracket.met) {
        arm->verdict = VERDICT_PASS;
    } else if (!arm->is_driver_limited) {
        arm->verdict = VERDICT_REGRESSION;
    }
    if (arm->verdict != VERDICT_INVALID || bracket.met)
        bracket_describe(arm, &headline);
    if (arm->verdict == VERDICT_PASS)
        arm_hold_demand(arm, &headline);
    arm->headline = arena_string(arena, text_string(&headline));
    text_free(&headline);
}

static struct capacity_arm *capacity_find_arm(struct capacity *capacity,
                                              const struct result_case *trial)
{
    for (size_t i = 0; i < capacity->arm_count; i++) {
        struct capacity_arm *arm = &capacity->arms[i];
        if (strcmp(arm->scenario, trial_scenario(trial)) == 0 &&
            strcmp(arm->name, trial->arms[0].name) == 0)
            return arm;
    }
    capacity->arms =
        arena_extend(&capacity->arena, capacity->arms, capacity->arm_count, sizeof *capacity->arms);
    return &capacity->arms[capacity->arm_count++];
}

static const char *capacity_headline(struct capacity *capacity)
{
    if (capacity->arm_count <= 1)
        return capacity->arm_count ? capacity->arms[0].headline : "there were no trials";
    bool is_sweep =
        strcmp(capacity->arms[0].scenario, capacity->arms[capacity->arm_count - 1].scenario) != 0;
    struct text line = {0};
    for (size_t i = 0; i < capacity->arm_count; i++) {
        const struct capacity_arm *arm = &capacity->arms[i];
        text_format(&line, "%s%s%s%s ", i ? "; " : "", is_sweep ? arm->scenario : "",
                    is_sweep ? ", " : "", arm->name);
        if (isnan(arm->rate))
            text_add(&line, "no rate");
        else
            text_format(&line, "%s%s%s", arm->is_driver_limited ? "at least " : "",
                        rate_figure(arm->rate).text, arm->is_confirmed ? "" : " (not confirmed)");
    }
    const char *headline = arena_string(&capacity->arena, text_string(&line));
    text_free(&line);
    return headline;
}

void capacity_make(struct capacity *capacity, const struct result *result)
{
    *capacity = (struct capacity){.verdict = result->case_count ? VERDICT_PASS : VERDICT_INVALID,
                                  .is_complete = true};
    for (size_t i = 0; i < result->case_count; i++)
        capacity_arm_note(capacity_find_arm(capacity, &result->cases[i]), result, i,
                          &capacity->arena);
    for (size_t i = 0; i < capacity->arm_count; i++) {
        struct capacity_arm *arm = &capacity->arms[i];
        arm_conclude(arm, result->is_rejudged, &capacity->arena);
        capacity_findings_collect(arm, result, &capacity->arena);
        capacity->is_complete &= arm->is_complete;
        if (arm->verdict > capacity->verdict)
            capacity->verdict = arm->verdict;
    }
    capacity->headline = capacity_headline(capacity);
    if (capacity->arm_count > 1)
        capacity->caveat = "These figures come from separate searches and are not a paired "
                           "comparison: `abload compare` tells whether two servers differ.";
}

void capacity_free(struct capacity *capacity)
{
    arena_free(&capacity->arena);
}

enum verdict capacity_verdict(const struct result *result)
{
    struct capacity capacity;
    capacity_make(&capacity, result);
    capacity_free(&capacity);
    return capacity.verdict;
}

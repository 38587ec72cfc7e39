#include "compare/study/capacity.h"

#include <math.h>
#include <string.h>

#include "compare/judge/figure.h"
#include "compare/result/json.h"
#include "compare/study/capacity_answer.h"

/* A search goes down to the lower of these, if a trial there still has a few requests. */
#define FLOOR_RATE 100.0
#define FLOOR_SHARE 0.02
#define FLOOR_REQUESTS 10.0

#define TRIAL_MIN_S 2.0
#define TRIAL_MAX_S 30.0
/* A queue for the connections forms only once each has been used several times. */
#define TRIAL_LATENCIES 20
/* The load of journeys is at its full height only once the first have ended. */
#define TRIAL_JOURNEYS 4

/* In the order of their first trials. */
struct arms {
    struct capacity_arm *items;
    size_t count;
    size_t latest; /* the one that had the latest trial */
};

/* The arm that a case is a trial of. It is added if it is new. */
static struct capacity_arm *arms_find(struct arms *arms, const struct result_case *source,
                                      struct arena *arena)
{
    const char *scenario = source->capacity.scenario ? source->capacity.scenario : "";
    const char *name = source->arms[0].name;
    for (size_t i = 0; i < arms->count; i++)
        if (strcmp(arms->items[i].scenario, scenario) == 0 &&
            strcmp(arms->items[i].name, name) == 0)
            return &arms->items[i];
    arms->items = arena_extend(arena, arms->items, arms->count, sizeof *arms->items);
    arms->items[arms->count] = (struct capacity_arm){.scenario = scenario, .name = name};
    return &arms->items[arms->count++];
}

static void search_begin(struct search *search, const struct trial *closed_loop)
{
    const struct result_case *source = closed_loop->source;
    double duration_s = (double)source->plan.phases[PHASE_SATURATION].duration_ns / 1e9;
    search->repetitions = source->capacity.repetitions ? source->capacity.repetitions : 1;
    search->ceiling = closed_loop->judgement->arms[0].throughput / plan_steps(&source->plan);
    search->floor = fmax(fmin(FLOOR_RATE, FLOOR_SHARE * search->ceiling),
                         fmin(FLOOR_REQUESTS / duration_s, search->ceiling / 4));
}

static bool trial_ends_search(const struct trial *trial)
{
    return trial->outcome == TRIAL_INTERRUPTED || trial->outcome == TRIAL_INVALID;
}

/* Takes each arm's search through its trials among the cases from `first` on. */
static struct arms arms_replay(const struct result *result, const struct judgement *judgements,
                               size_t first, struct arena *arena)
{
    struct arms arms = {0};
    for (size_t i = first; i < result->case_count; i++) {
        struct capacity_arm *arm = arms_find(&arms, &result->cases[i], arena);
        struct trial trial = trial_judge(&result->cases[i], &judgements[i], arena);
        if (trial.outcome == TRIAL_CEILING)
            search_begin(&arm->search, &trial);
        else if (!trial_ends_search(&trial))
            search_note(&arm->search, trial.rate, trial.outcome == TRIAL_MET, arm->trial_count);
        arm->trials = arena_extend(arena, arm->trials, arm->trial_count, sizeof *arm->trials);
        arm->trials[arm->trial_count++] = trial;
        arms.latest = (size_t)(arm - arms.items);
    }
    return arms;
}

static size_t capacity_cases_max(const struct scenario *scenario)
{
    return scenario->arm_count * (1 + search_trials_max(scenario->experiment.rounds));
}

/* `needed_s` counts only if the scenario leaves the length open. */
static uint64_t trial_length_ns(const struct scenario *scenario, double needed_s)
{
    if (scenario->load.duration_ns != TIME_AUTO)
        return scenario->load.duration_ns;
    return (uint64_t)fmax(TRIAL_MIN_S, fmin(ceil(needed_s), TRIAL_MAX_S)) * NS_PER_S;
}

/* The scenario for one arm alone, still without its rate and length. */
static struct proposal trial_propose(const struct scenario *scenario, size_t arm, size_t number,
                                     struct arena *arena)
{
    struct scenario trial = *scenario;
    trial.arm_count = 1;
    trial.arms[0] = scenario->arms[arm];
    trial.arms[1] = (struct arm){0};
    trial.name =
        arena_format(arena, "%s, %s, trial %zu", scenario->name, trial.arms[0].name, number);
    trial.experiment.rounds = 1;
    /* Gates and their exceptions need a baseline to go by. */
    trial.rules = (struct rules){0};
    memcpy(trial.rules.limits, scenario->rules.limits, sizeof trial.rules.limits);
    trial.rules.named =
        arena_allocate(arena, scenario->rules.named_count, sizeof *trial.rules.named);
    for (size_t i = 0; i < scenario->rules.named_count; i++) {
        struct metric_rule rule = scenario->rules.named[i];
        rule.gate = (struct gate){0};
        if (limit_is_set(&rule.limit))
            trial.rules.named[trial.rules.named_count++] = rule;
    }
    trial.rules.counters = scenario->rules.counters;
    return (struct proposal){trial, {scenario->name, scenario->experiment.rounds}, NULL};
}

/* Users who think would set the ceiling themselves. */
static void think_drop(struct scenario *trial, struct arena *arena)
{
    if (scenario_think_ns(trial) == 0)
        return;
    trial->requests = (struct request *)arena_copy(arena, trial->requests,
                                                   trial->request_count * sizeof *trial->requests);
    for (size_t i = 0; i < trial->request_count; i++)
        trial->requests[i].think = (struct pause){0};
    trial->load.users = 0;
}

static bool capacity_propose(const struct study_state *state, struct proposal *next,
                             struct arena *arena)
{
    const struct scenario *scenario = state->scenario;
    struct arms arms = arms_replay(state->result, state->judgements, state->first_case, arena);
    struct load_settings *load = &next->scenario.load;
    /* Every arm gets its closed loop, even if the time is up, so that the result knows of it. */
    if (arms.count < scenario->arm_count) {
        *next = trial_propose(scenario, arms.count, 1, arena);
        think_drop(&next->scenario, arena);
        load->rate_mode = RATE_MAX;
        load->rate = 0;
        load->arrivals = ARRIVALS_UNIFORM;
        load->duration_ns = trial_length_ns(scenario, 0);
        return true;
    }
    for (size_t turn = 1; turn <= arms.count; turn++) {
        size_t index = (arms.latest + turn) % arms.count;
        const struct capacity_arm *arm = &arms.items[index];
        bool has_given_up =
            trial_ends_search(&arm->trials[arm->trial_count - 1]) || search_is_full(&arm->search);
        double rate = has_given_up ? 0 : search_next(&arm->search);
        if (rate == 0)
            continue;
        double latency_ns = distribution_quantile(&arm->trials->judgement->arms[0].latency, 0.5);
        *next = trial_propose(scenario, index, arm->trial_count + 1, arena);
        load->rate_mode = RATE_FIXED;
        load->rate = rate;
        load->duration_ns = trial_length_ns(
            scenario,
            fmax(round(TRIAL_SAMPLES_BEYOND * scenario_requests_per_tail(&next->scenario)) / rate /
                     scenario_steps_per_journey(scenario),
                 (TRIAL_LATENCIES * latency_ns + TRIAL_JOURNEYS * scenario_think_ns(scenario)) /
                     1e9));
        if (state->elapsed_ns + load->duration_ns <= scenario->experiment.max_time_ns)
            return true;
    }
    return false;
}

static void capacity_describe_latest(const struct study_state *state, struct text *line)
{
    struct arena arena = {0};
    struct arms arms = arms_replay(state->result, state->judgements, state->first_case, &arena);
    if (arms.count > 0) {
        const struct capacity_arm *arm = &arms.items[arms.latest];
        text_format(line, "%s, trial %zu ", arm->name, arm->trial_count);
        trial_describe(&arm->trials[arm->trial_count - 1], line);
    }
    arena_free(&arena);
}

static json_t *answer_json(const struct capacity_answer *found, const struct capacity_arm *arm,
                           const struct result *result)
{
    const struct answer *answer = &found->answer;
    json_t *trials = json_array();
    for (const struct trial *trial = arm->trials; trial < arm->trials + arm->trial_count; trial++)
        json_array_append_new(trials,
                              trial_to_json(trial, (size_t)(trial->source - result->cases)));
    json_t *json = json_object();
    json_put(json, "scenario", json_from_string(answer->scenario));
    json_put(json, "arm", json_from_string(answer->subject));
    json_put(json, "verdict", json_string(verdict_name(answer->verdict)));
    json_put(json, "headline", json_from_string(answer->headline));
    json_put(json, "rate", json_from_double(found->rate));
    json_put(
        json, "bracket",
        json_pack("[oo]", json_from_double(found->rate), json_from_double(found->missed_rate)));
    json_put(json, "limited_by", json_from_string(found->why_missed));
    json_put(json, "confirmed", json_boolean(found->is_confirmed));
    json_put(json, "driver_limited", json_boolean(found->is_driver_limited));
    json_put(json, "complete", json_boolean(found->is_complete));
    json_put(json, "findings", findings_to_json(answer->findings, answer->finding_count));
    json_put(json, "trials", trials);
    return json;
}

static const struct grid_column csv_columns[] = {{"scenario", true},   {"arm", true},
                                                 {"rate", false},      {"missed_rate", false},
                                                 {"confirmed", false}, {"driver_limited", false},
                                                 {"verdict", false}};

static void csv_add_answer(struct grid *csv, const struct capacity_answer *found,
                           struct arena *arena)
{
    const char *cells[COUNT_OF(csv_columns)] = {
        found->answer.scenario,
        found->answer.subject,
        isnan(found->rate) ? "" : arena_format(arena, "%.12g", found->rate),
        isnan(found->missed_rate) ? "" : arena_format(arena, "%.12g", found->missed_rate),
        found->is_confirmed ? "true" : "false",
        found->is_driver_limited ? "true" : "false",
        verdict_name(found->answer.verdict)};
    grid_add_row(csv, cells, arena);
}

/* One of several answers, in a few words. */
static void headline_add_answer(struct text *line, const struct capacity_answer *found,
                                const struct plan *plan, bool names_scenario)
{
    text_format(line, "%s%s%s%s ", line->length ? "; " : "",
                names_scenario ? found->answer.scenario : "", names_scenario ? ", " : "",
                found->answer.subject);
    if (isnan(found->rate))
        text_add(line, "no rate");
    else
        text_format(line, "%s%s%s", found->is_driver_limited ? "at least " : "",
                    figure_rate(plan, found->rate).text,
                    found->is_confirmed ? "" : " (not confirmed)");
}

static struct conclusion capacity_conclude(const struct result *result,
                                           const struct judgement *judgements, struct arena *arena)
{
    struct arms arms = arms_replay(result, judgements, 0, arena);
    struct conclusion made = {
        .verdict = arms.count ? VERDICT_PASS : VERDICT_INVALID,
        .is_complete = true,
        .headline = "there were no trials",
        .answers = arena_allocate(arena, arms.count + 1, sizeof *made.answers),
        .answer_count = arms.count,
        .csv = {.columns = csv_columns, .column_count = COUNT_OF(csv_columns)},
    };
    json_t *answers = json_array();
    struct text in_brief = {0};
    for (size_t i = 0; i < arms.count; i++) {
        struct capacity_answer found =
            capacity_answer_make(&arms.items[i], result->is_rejudged, arena);
        made.answers[i] = found.answer;
        made.headline = found.answer.headline;
        made.is_complete &= found.is_complete;
        if (found.answer.verdict > made.verdict)
            made.verdict = found.answer.verdict;
        json_array_append_new(answers, answer_json(&found, &arms.items[i], result));
        csv_add_answer(&made.csv, &found, arena);
        headline_add_answer(&in_brief, &found, &arms.items[i].trials->source->plan,
                            strcmp(arms.items->scenario, arms.items[arms.count - 1].scenario) != 0);
    }
    const char *caveat = NULL;
    if (arms.count > 1) {
        made.headline = arena_string(arena, text_string(&in_brief));
        caveat = "These figures come from separate searches and are not a paired comparison: "
                 "`abload compare` tells whether two servers differ.";
        strings_add(&made.notes, arena, caveat);
    }
    text_free(&in_brief);
    made.json = json_pack("{sn s{so ss? so}}", "loads", "capacity", "headline",
                          json_from_string(made.headline), "caveat", caveat, "arms", answers);
    return made;
}

const struct study capacity_study = {
    .cases_max = capacity_cases_max,
    .propose = capacity_propose,
    .describe_latest = capacity_describe_latest,
    .conclude = capacity_conclude,
};

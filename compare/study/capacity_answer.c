#include "compare/study/capacity_answer.h"

#include <math.h>
#include <string.h>

#include "compare/judge/figure.h"
#include "compare/study/describe.h"

/* With this share of the possible requests in flight, the connections may be the limit. */
#define CROWDED_SHARE 0.7

static void bracket_describe(const struct capacity_answer *found, const struct tried_rate *met,
                             const struct result_case *source, struct text *out)
{
    const struct rules *rules = &source->rules;
    const char *meets = "is sustained without errors";
    for (size_t i = 0; i < rules_count(rules); i++)
        if (rules_at(rules, i).limit.has_max)
            meets = "meets the limits";
    if (met)
        text_format(out, "%s%s %s (%u of %u trial%s)", found->is_driver_limited ? "at least " : "",
                    figure_rate(&source->plan, met->rate).text, meets, met->met, met->trials,
                    figure_plural(met->trials));
    else if (found->is_complete && !found->is_driver_limited)
        text_format(out, "no rate %s", meets);
    else
        text_add(out, "no rate was found");
    if (found->why_missed)
        text_format(out, "; %s %s, %s", met || !found->is_complete ? "at" : "even at",
                    figure_rate(&source->plan, found->missed_rate).text, found->why_missed);
}

/* Gives the verdict, and writes the headline. */
static enum verdict answer_judge(const struct capacity_answer *found,
                                 const struct capacity_arm *arm, bool is_rejudged, struct text *out)
{
    const struct tried_rate *met = search_bracket(&arm->search).met;
    const struct trial *last = &arm->trials[arm->trial_count - 1];
    const struct result_case *source = arm->trials->source;
    if (last->outcome == TRIAL_INVALID) {
        text_format(out, "%s%s", last->why, met ? "; until then, " : "");
        if (met)
            bracket_describe(found, met, source, out);
        return VERDICT_INVALID;
    }
    if (!found->is_complete)
        text_format(out, "%s, so nothing is confirmed: ",
                    last->outcome == TRIAL_INTERRUPTED ? "interrupted"
                    : is_rejudged                      ? "the search ran with other limits"
                    : search_is_full(&arm->search)     ? "the trials do not agree"
                                                       : "out of time (--max-time)");
    bracket_describe(found, met, source, out);
    if (!found->is_confirmed)
        return found->is_complete && !found->is_driver_limited ? VERDICT_REGRESSION
                                                               : VERDICT_INCONCLUSIVE;
    /* A minimum on throughput is held against the answer, and not against each trial. */
    const struct limit *required = &source->rules.limits[METRIC_THROUGHPUT];
    double steps = plan_steps(&source->plan);
    if (!required->has_min || found->rate * steps >= required->min)
        return VERDICT_PASS;
    bool is_ruled_out = !found->is_driver_limited && found->missed_rate * steps <= required->min;
    text_format(out, "; the required %s is %s", figure_value(METRIC_THROUGHPUT, required->min).text,
                is_ruled_out ? "not reached" : "neither shown nor ruled out");
    return is_ruled_out ? VERDICT_REGRESSION : VERDICT_INCONCLUSIVE;
}

/* Unless the answer has one with that code. */
static void finding_add(struct answer *answer, struct finding finding, struct arena *arena)
{
    for (size_t i = 0; i < answer->finding_count; i++)
        if (strcmp(answer->findings[i].code, finding.code) == 0)
            return;
    answer->findings =
        arena_extend(arena, answer->findings, answer->finding_count, sizeof *answer->findings);
    answer->findings[answer->finding_count++] = finding;
}

/* Those of the trials that the answer rests on, and any crash. */
static void findings_of_trials(struct answer *answer, const struct capacity_arm *arm,
                               struct arena *arena)
{
    struct bracket bracket = search_bracket(&arm->search);
    for (size_t i = 0; i < arm->trial_count; i++) {
        const struct judgement *judgement = arm->trials[i].judgement;
        bool is_decisive = (bracket.met && bracket.met->latest == i) ||
                           (bracket.missed && bracket.missed->latest == i) ||
                           arm->trials[i].outcome == TRIAL_INVALID;
        for (size_t each = 0; each < judgement->finding_count; each++) {
            const char *code = judgement->findings[each].code;
            /* Overload is what a search sets out to cause. */
            if (is_decisive ? strcmp(code, "cannot_sustain_rate") != 0
                            : strcmp(code, "server_crashed") == 0)
                finding_add(answer, judgement->findings[each], arena);
        }
    }
}

static void findings_of_highest_met(struct answer *answer, const struct trial *trial,
                                    struct arena *arena)
{
    const struct arm_summary *summary = &trial->judgement->arms[0];
    double most = trial->source->plan.connections * fmax(summary->counts.negotiated.streams, 1);
    double active = trial->rate * plan_steps(&trial->source->plan) *
                    distribution_quantile(&summary->service, 0.5) / 1e9;
    struct finding crowded = {
        "concurrency_bound",
        arena_format(arena,
                     "The connections may be the limit (%.0f of at most %.0f requests in flight).",
                     active, most),
        "To find the server's capacity, add connections or streams (-c, -m).", NULL};
    if (active >= CROWDED_SHARE * most)
        finding_add(answer, crowded, arena);

    double samples = 1, needed = 0;
    for (EACH_METRIC(judged, trial->judgement)) {
        double own = (double)summary_latency(summary, judged->request)->count;
        double wanted = round(TRIAL_SAMPLES_BEYOND * metric_requests_per_tail(judged->metric));
        if (judged->limit.has_max && wanted * samples > needed * own) {
            samples = own;
            needed = wanted;
        }
    }
    struct finding few = {
        "few_samples",
        arena_format(
            arena,
            "A limited percentile rests on few requests (%.0f a trial, where it needs %.0f).",
            samples, needed),
        "Use longer trials (-d).", NULL};
    if (samples < needed / 2)
        finding_add(answer, few, arena);
}

static void details_add(struct answer *answer, const struct capacity_arm *arm, struct arena *arena)
{
    const struct result_case *first = arm->trials->source;
    double elapsed_ns = 0;
    for (size_t i = 0; i < arm->trial_count; i++)
        elapsed_ns += (double)arm->trials[i].source->elapsed_ns;
    struct text line = {0};
    text_format(&line, "%s: ", arm->scenario);
    describe_load(&first->plan, &line);
    text_format(&line, "; %zu trial%s in %s", arm->trial_count, figure_plural(arm->trial_count),
                units_time(elapsed_ns).text);
    strings_add(&answer->details, arena, text_string(&line));
    text_free(&line);
    trial_describe_limits(arm->trials, &line);
    strings_add(&answer->details, arena, text_string(&line));
    text_free(&line);
}

struct capacity_answer capacity_answer_make(const struct capacity_arm *arm, bool is_rejudged,
                                            struct arena *arena)
{
    struct bracket bracket = search_bracket(&arm->search);
    struct trial missed =
        bracket.missed ? arm->trials[bracket.missed->latest] : (struct trial){.rate = NAN};
    bool is_complete = arm->search.ceiling > 0 && search_next(&arm->search) == 0;
    struct capacity_answer found = {
        .answer = {.scenario = arm->scenario,
                   .subject = arm->name,
                   .table = trials_tabulate(arm->trials, arm->trial_count, arena)},
        .rate = bracket.met ? bracket.met->rate : NAN,
        .missed_rate = missed.rate,
        .why_missed = missed.why,
        .is_confirmed = is_complete && bracket.met,
        .is_driver_limited = missed.outcome == TRIAL_DRIVER_LIMITED,
        .is_complete = is_complete,
    };
    struct text headline = {0};
    found.answer.verdict = answer_judge(&found, arm, is_rejudged, &headline);
    found.answer.headline = arena_string(arena, text_string(&headline));
    text_free(&headline);
    details_add(&found.answer, arm, arena);
    findings_of_trials(&found.answer, arm, arena);
    if (bracket.met)
        findings_of_highest_met(&found.answer, &arm->trials[bracket.met->latest], arena);
    return found;
}

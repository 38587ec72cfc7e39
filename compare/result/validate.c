#include "compare/result/validate.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "compare/result/result.h"

/* Months at ten million requests a second, yet sums of thousands of these do not overflow. */
#define COUNT_MAX (UINT64_C(1) << 48)

bool validate_distribution(const void *value, struct error *error)
{
    const struct distribution *distribution = value;
    uint64_t count = 0;
    for (size_t i = 0; i < distribution->bin_count; i++)
        count += distribution->bins[i].count;
    if (count != distribution->count || count > COUNT_MAX)
        return error_set(error, "the count is not that of the histogram, or is too large");
    if (count == 0)
        return true;
    if (distribution->min_ns > distribution->max_ns ||
        histogram_bucket(distribution->min_ns) != distribution->bins[0].bucket ||
        histogram_bucket(distribution->max_ns) !=
            distribution->bins[distribution->bin_count - 1].bucket)
        return error_set(error, "the minimum and maximum are not those of the histogram");
    return true;
}

bool validate_outcomes(const void *value, struct error *error)
{
    const struct outcomes *outcomes = value;
    uint64_t bits = outcomes->ok;
    for (size_t i = 0; i < ERROR_CLASS_COUNT; i++)
        bits |= outcomes->errors[i];
    for (size_t i = 0; i < FAULT_COUNT; i++)
        bits |= outcomes->unsent[i];
    return bits < COUNT_MAX || error_set(error, "a count of requests is too large");
}

bool validate_gate(const void *value, struct error *error)
{
    const struct gate *gate = value;
    return gate->origin == GATE_OFF || gate->margin >= 0 ||
           error_set(error, "a gate needs a margin of 0 or more");
}

bool validate_limit(const void *value, struct error *error)
{
    const struct limit *limit = value;
    if ((limit->has_min && isnan(limit->min)) || (limit->has_max && isnan(limit->max)))
        return error_set(error, "a limit needs a value");
    return true;
}

static bool validate_journeys(const struct sample *sample, const struct result_case *result_case,
                              struct error *error)
{
    if (sample->is_present && sample->journey_count != result_case->journey_count)
        return error_set(error, "the figures by journey do not fit the case's journeys");
    for (size_t i = 0; i < sample->journey_count; i++) {
        const struct journey_counts *counts = &sample->journeys[i].counts;
        if ((counts->started | counts->ok | counts->failed) >= COUNT_MAX ||
            counts->ok + counts->failed > counts->started)
            return error_set(error, "more journeys ended than started, or there are too many");
    }
    return true;
}

static bool validate_sample(const struct sample *sample, const struct result_case *result_case,
                            struct error *error)
{
    size_t request_count = result_case->request_names.count;
    if (sample->stage_count > 0 && sample->stage_count != result_case->plan.ramp.count)
        return error_set(error, "the figures by stage do not fit the plan's stages");
    if (sample->counter_count > 0 && sample->counter_count != result_case->rules.counters.count)
        return error_set(error, "the figures by counter do not fit the case's counters");
    if (sample->moment_count > MOMENTS_MAX || (sample->moment_count > 0 && sample->moment_ns == 0))
        return error_set(error, "the timeline is too long, or its moments have no length");
    for (size_t i = 0; i < sample->status_count; i++) {
        const struct status_count *status = &sample->statuses[i];
        if (status->status >= STATUS_LIMIT || (i && status->status <= status[-1].status))
            return error_set(error, "statuses must be below %d, in rising order", STATUS_LIMIT);
        if (status->ok > status->replies)
            return error_set(error, "status %u has more successes than replies", status->status);
    }
    for (size_t i = 0; i < sample->example_count; i++)
        if (sample->examples[i].kind.request >= request_count)
            return error_set(error, "an example is of a request that the case does not have");
    if (sample->is_present && !sample->requests)
        return error_set(error, "the figures by request are missing");
    struct outcomes sum = {0};
    for (size_t i = 0; sample->requests && i < request_count; i++)
        outcomes_merge(&sum, &sample->requests[i].outcomes);
    if (memcmp(&sum, &sample->counts.outcomes, sizeof sum) != 0)
        return error_set(error, "the outcomes are not the sum of those by request");
    return validate_journeys(sample, result_case, error);
}

static bool validate_round(const struct round *round, const struct result_case *result_case,
                           struct error *error)
{
    for (size_t arm = 0; arm < result_case->arm_count; arm++)
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
            if (!validate_sample(&round->arms[arm].phases[phase], result_case, error))
                return error_prefix(error, "%s, %s", result_case->arms[arm].name,
                                    phase_name(phase));
    return true;
}

bool validate_profile(const void *value, struct error *error)
{
    const struct profile *profile = value;
    for (size_t i = 0; i < profile->round_count; i++)
        if (!profile->rounds[i].ok[ARM_BASELINE] || !profile->rounds[i].ok[ARM_CANDIDATE])
            return error_set(error, "a profiled round has no requests");
    for (size_t i = 0; i < profile->function_count; i++)
        if (profile->functions[i].sample_count != profile->round_count * ARMS_MAX)
            return error_set(error, "a function's samples do not fit the profiled rounds");
    return true;
}

bool validate_range(const void *value, struct error *error)
{
    const struct commit_range *range = value;
    bool is_whole = range->count <= RANGE_COMMITS_MAX && (range->good || !range->count);
    for (size_t i = 0; i < range->count; i++) {
        is_whole &= range->commits[i].revision.commit != NULL;
        for (size_t k = 0; k < range->commits[i].parents.count; k++)
            is_whole &= range->commits[i].parents.items[k] != NULL;
    }
    return is_whole || error_set(error, "a commit has no id, or there are too many");
}

bool validate_case(const void *value, struct error *error)
{
    const struct result_case *result_case = value;
    if (result_case->arm_count < 1 || result_case->arm_count > ARMS_MAX)
        return error_set(error, "a case has 1 or %d arms", ARMS_MAX);
    if (result_case->plan.method > METHOD_LATEST)
        return error_set(error, "method %u needs a newer abload", result_case->plan.method);
    if (result_case->diff.is_unpaired &&
        (result_case->arm_count != ARMS_MAX || !(result_case->diff.drift >= 0)))
        return error_set(error, "an unpaired case has two arms, and a drift of 0 or more");
    for (size_t i = 0; i < result_case->request_names.count; i++)
        if (!result_case->request_names.items[i])
            return error_set(error, "a request has no name");
    for (size_t i = 0; i < result_case->journey_count; i++)
        if ((size_t)result_case->journeys[i].first_step + result_case->journeys[i].step_count >
            result_case->request_names.count)
            return error_set(error, "a journey has a step that is not among the requests");
    for (size_t i = 0; i < result_case->rules.named_count; i++) {
        struct metric_rule rule = result_case->rules.named[i];
        if (rule.request == ALL_REQUESTS || rule.request > result_case->request_names.count ||
            !metric_is_per_request(rule.metric))
            return error_set(error, "a named rule is not for a request's errors or latency");
    }
    for (size_t i = 0; i < result_case->round_count; i++)
        if (!validate_round(&result_case->rounds[i], result_case, error))
            return error_prefix(error, "round %zu", i + 1);
    return true;
}

bool validate_result(const void *value, struct error *error)
{
    const struct result *result = value;
    uint64_t in_parts = 0;
    for (size_t i = 0; i < result->part_count; i++)
        in_parts += result->parts[i].case_count ? result->parts[i].case_count : UINT32_MAX;
    if (result->part_count && in_parts != result->case_count)
        return error_set(error, "its cases are not those of its parts");
    return result->case_count > 0 || error_set(error, "there are no cases");
}

/* The value at a path such as "plan.rounds"; NULL if it is missing or null. */
static const json_t *value_find(const json_t *json, const char *path)
{
    for (const char *at = path; *at; at += *at != '\0') {
        size_t length = strcspn(at, ".");
        char key[32];
        snprintf(key, sizeof key, "%.*s", (int)length, at);
        json = json_object_get(json, key);
        at += length;
    }
    return json_is_null(json) ? NULL : json;
}

/* `rules` leaves out what is off, so only a case's `metrics` can show that a rule was lost. */
static bool validate_rules_kept(const json_t *source, const char *metric, struct error *error)
{
    static const struct {
        const char *judged, *group, *stored;
    } rules[] = {
        {"margin", "gates", "origin"},
        {"limit.min", "limits", "has_min"},
        {"limit.max", "limits", "has_max"},
    };
    const json_t *judged = json_object_get(value_find(source, "metrics"), metric);
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        const json_t *group = value_find(value_find(source, "rules"), rules[i].group);
        if (value_find(judged, rules[i].judged) &&
            !value_find(json_object_get(group, metric), rules[i].stored))
            return error_set(error, "rules.%s.%s: it is missing, though the case was judged by it",
                             rules[i].group, metric);
    }
    return true;
}

static bool validate_case_is_whole(const json_t *source, struct error *error)
{
    /* Every release has written these, even when they were empty. */
    static const char *const needed[] = {"rules",
                                         "ending",
                                         "request_names",
                                         "held_fixed",
                                         "plan.rounds",
                                         "plan.phases.saturation.is_run",
                                         "plan.phases.equal_load.is_run"};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!value_find(source, needed[i]))
            return error_set(error, "%s: it is missing", needed[i]);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (!validate_rules_kept(source, metric_info(metric)->name, error))
            return false;
    if (json_array_size(value_find(source, "request_metrics")) >
        json_array_size(value_find(source, "rules.named")))
        return error_set(error,
                         "rules.named: some are missing, though the case was judged by them");
    if (json_object_size(value_find(source, "metrics")) >
        METRIC_COUNT + json_array_size(value_find(source, "rules.counters")))
        return error_set(error,
                         "rules.counters: some are missing, though the case has their figures");
    return true;
}

bool validate_is_whole(const json_t *result, struct error *error)
{
    const json_t *cases = value_find(result, "cases");
    const json_t *planned = value_find(result, "planned_cases");
    if (!planned)
        return error_set(error, "planned_cases: it is missing");
    if (json_integer_value(planned) > (json_int_t)json_array_size(cases))
        return error_set(error, "cases: it has %zu of %" JSON_INTEGER_FORMAT,
                         json_array_size(cases), json_integer_value(planned));
    for (size_t i = 0; i < json_array_size(cases); i++)
        if (!validate_case_is_whole(json_array_get(cases, i), error))
            return error_set(error, "cases[%zu].%s", i, error->message);
    return true;
}

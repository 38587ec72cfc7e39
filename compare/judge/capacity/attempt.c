#include "compare/judge/capacity/attempt.h"

#include <math.h>

#include "compare/judge/figure.h"
#include "compare/judge/strain.h"

/* How far behind its schedule a trial may end: a share of its length, but at least a time. */
#define OVERRUN_SHARE 0.01
#define OVERRUN_MIN_NS 5e6

enum {
    SAMPLES_BEYOND_LIMIT = 10
};

const char *attempt_outcome_name(enum attempt_outcome outcome)
{
    static const char *const names[] = {
        [ATTEMPT_CEILING] = "ceiling",         [ATTEMPT_MET] = "met",
        [ATTEMPT_MISSED] = "missed",           [ATTEMPT_DRIVER] = "driver_limited",
        [ATTEMPT_INTERRUPTED] = "interrupted", [ATTEMPT_INVALID] = "invalid"};
    return names[outcome];
}

enum metric capacity_limited_tail(const struct rules *rules)
{
    enum metric tail = METRIC_COUNT;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_info(metric)->quantile > 0 && rules->limits[metric].has_max)
            tail = metric;
    return tail;
}

enum metric capacity_shown_tail(const struct rules *rules)
{
    enum metric tail = capacity_limited_tail(rules);
    return tail == METRIC_COUNT || tail == METRIC_LATENCY_P50 ? METRIC_LATENCY_P99 : tail;
}

double capacity_samples_needed(const struct rules *rules)
{
    enum metric tail = capacity_limited_tail(rules);
    return tail == METRIC_COUNT ? 0
                                : round(SAMPLES_BEYOND_LIMIT / (1 - metric_info(tail)->quantile));
}

static void attempt_conclude(struct attempt *attempt, enum attempt_outcome outcome, const char *why)
{
    attempt->outcome = outcome;
    attempt->why = why;
}

/* Why the trial says nothing of any rate, or NULL. */
static const char *trial_fault(const struct judgement *judgement, const struct evidence *evidence,
                               bool is_closed_loop)
{
    const struct result_case *source = evidence->source;
    const struct round_arm *mishap = evidence_mishap(evidence, 0);
    const struct outcomes *outcomes = &judgement->arms[0].counts.outcomes;
    bool has_served = outcomes->ok > 0;
    if (source->ending == ENDING_FAILED || (mishap && mishap->fate == FATE_NOT_STARTED) ||
        (mishap && mishap->fate == FATE_UNREACHABLE && !has_served) ||
        (is_closed_loop && !(judgement->arms[0].throughput > 0)))
        return judgement->headline;
    for (enum metric metric = 0; metric < METRIC_COUNT && has_served && !mishap; metric++) {
        const struct metric_judgement *judged = &judgement->metrics[metric];
        if (metric != METRIC_THROUGHPUT && judged->has_limit && judged->limit_met == TARGET_NONE)
            return arena_format(evidence->arena, "%s has a limit, but was not measured (%s)",
                                metric_info(metric)->label,
                                judged->reason ? judged->reason : "there is no figure");
    }
    return NULL;
}

static bool trial_is_sustained(const struct evidence *evidence)
{
    const struct sample *sample =
        evidence->count ? evidence_sample(evidence, 0, 0, PHASE_EQUAL_LOAD) : NULL;
    double planned_ns = (double)evidence->source->plan.phases[PHASE_EQUAL_LOAD].duration_ns;
    return sample && !strain_cannot_sustain(evidence, 0) &&
           (double)sample->measured_ns - planned_ns <=
               fmax(OVERRUN_SHARE * planned_ns, OVERRUN_MIN_NS);
}

/* A limit that the server broke outweighs one that the driver's own lateness accounts for. */
static void attempt_hold_limits(struct attempt *attempt, const struct judgement *judgement,
                                const struct evidence *evidence)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &judgement->metrics[metric];
        const struct limit *limit = &evidence->source->rules.limits[metric];
        bool is_over = limit->has_max && judged->limit_value > limit->max;
        /* A lower rate cannot cure too little throughput: that limit is held against the answer. */
        if (metric == METRIC_THROUGHPUT ? !is_over : judged->limit_met != TARGET_MISSED)
            continue;
        const struct metric_info *info = metric_info(metric);
        double lag_ns = distribution_quantile(&judgement->arms[0].send_lag, info->quantile);
        if (info->quantile > 0 && is_over && judged->limit_value - lag_ns <= limit->max) {
            attempt_conclude(
                attempt, ATTEMPT_DRIVER,
                arena_format(evidence->arena, "the driver sent %s late", units_time(lag_ns).text));
            continue;
        }
        attempt_conclude(attempt, ATTEMPT_MISSED,
                         arena_format(evidence->arena, "%s is %s", info->label,
                                      figure_value(metric, judged->limit_value).text));
        return;
    }
}

/* Wrong replies are the server's own, however busy the driver was. */
static bool trial_is_refused(const struct outcomes *outcomes, const struct limit *limit)
{
    double wrong = (double)(outcomes->errors[ERROR_STATUS] + outcomes->errors[ERROR_CHECK]);
    return wrong > (limit->has_max ? limit->max : CAPACITY_ERROR_RATE) *
                       (double)(outcomes->ok + outcomes_failed(outcomes));
}

static void attempt_decide(struct attempt *attempt, const struct judgement *judgement,
                           const struct evidence *evidence)
{
    const struct outcomes *outcomes = &judgement->arms[0].counts.outcomes;
    const struct limit *error_limit = &evidence->source->rules.limits[METRIC_ERROR_RATE];
    bool has_collapsed =
        evidence_mishap(evidence, 0) || (!outcomes->ok && outcomes_failed(outcomes));
    attempt->outcome = ATTEMPT_MET;
    if (has_collapsed)
        attempt_conclude(attempt, ATTEMPT_MISSED, judgement->headline);
    else if (strain_unsent(outcomes) > 0)
        attempt_conclude(attempt, ATTEMPT_DRIVER, "the driver left requests unsent");
    else if (!outcomes->ok)
        attempt_conclude(attempt, ATTEMPT_INVALID, "a trial was too short to send a request");
    else if (!error_limit->has_max && attempt->error_rate > CAPACITY_ERROR_RATE)
        attempt_conclude(attempt, ATTEMPT_MISSED,
                         arena_format(evidence->arena, "%s of requests fail",
                                      figure_percent(attempt->error_rate).text));
    else if (trial_is_sustained(evidence))
        attempt_hold_limits(attempt, judgement, evidence);
    else if (evidence_mostly(evidence, 0, PHASE_EQUAL_LOAD, sample_driver_is_starved))
        attempt_conclude(attempt, ATTEMPT_DRIVER, "the driver waited for its core");
    else
        attempt_conclude(attempt, ATTEMPT_MISSED, "the rate is not sustained");
    if (attempt->outcome == ATTEMPT_MISSED && !has_collapsed &&
        !trial_is_refused(outcomes, error_limit) && strain_driver_bound(evidence, 0))
        attempt_conclude(attempt, ATTEMPT_DRIVER, "the driver was at its own limit");
}

struct attempt attempt_judge(const struct result *result, size_t index, struct arena *arena)
{
    const struct result_case *source = &result->cases[index];
    struct judgement judgement;
    judgement_make(&judgement, result, index);
    struct evidence evidence = evidence_gather(source, &judgement.arena);
    const struct arm_summary *summary = &judgement.arms[0];
    bool is_closed_loop = !source->plan.phases[PHASE_EQUAL_LOAD].is_run;
    double tail = metric_info(capacity_shown_tail(&source->rules))->quantile;
    struct attempt attempt = {
        .index = index,
        .rate = is_closed_loop ? NAN : source->plan.rate,
        .outcome = ATTEMPT_CEILING,
        .throughput = summary->throughput,
        .error_rate = summary->error_rate,
        .p50_ns = distribution_quantile(&summary->latency, 0.5),
        .tail_ns = distribution_quantile(&summary->latency, tail),
        .service_ns = distribution_quantile(&summary->service, 0.5),
        .samples = summary->latency.count,
        .streams = summary->counts.negotiated.streams ? summary->counts.negotiated.streams : 1,
    };
    const char *fault = trial_fault(&judgement, &evidence, is_closed_loop);
    if (source->ending == ENDING_INTERRUPTED)
        attempt.outcome = ATTEMPT_INTERRUPTED;
    else if (fault)
        attempt_conclude(&attempt, ATTEMPT_INVALID, fault);
    else if (!is_closed_loop && !(attempt.rate > 0))
        attempt_conclude(&attempt, ATTEMPT_INVALID, "a trial has no rate");
    else if (!is_closed_loop)
        attempt_decide(&attempt, &judgement, &evidence);
    else if (evidence_mishap(&evidence, 0))
        attempt.why = judgement.headline;
    attempt.why = arena_string(arena, attempt.why);
    judgement_free(&judgement);
    return attempt;
}

#include "compare/judge/headline.h"

#include <math.h>

#include "compare/judge/figure.h"
#include "compare/judge/look.h"
#include "compare/judge/strain.h"

/* A smaller change is "same" even when it is certain: two starts of one server differ as much. */
#define CHANGE_WORTH_NAMING 0.005
/* Beyond this, "4.5 times" is easier to read than "350% more". */
#define CHANGE_AS_FACTOR 2

static struct text *clause(struct text *out)
{
    if (out->length)
        text_add(out, ", ");
    return out;
}

static const char *waiver_remark(enum waiver_state state)
{
    static const char *const remarks[] = {[WAIVER_REFUSED] = " (its exception does not apply)",
                                          [WAIVER_EXCEEDED] = " (beyond its exception)",
                                          [WAIVER_UNDECIDED] = " (its exception is undecided)",
                                          [WAIVER_APPLIED] = " (allowed by an exception)"};
    return remarks[state];
}

static void change_describe(const struct metric_judgement *judged, enum metric metric,
                            struct text *out)
{
    const struct metric_info *info = metric_info(metric);
    bool is_real =
        (judged->low > 0 || judged->high < 0) && fabs(judged->change) >= CHANGE_WORTH_NAMING;
    bool is_within = judged->verdict == METRIC_WITHIN_MARGIN;
    if (judged->verdict == METRIC_INCONCLUSIVE) {
        text_format(clause(out), "%s undecided", info->label);
        if (!isnan(judged->low))
            text_format(out, " (%s to %s)", figure_change(metric, judged->low).text,
                        figure_change(metric, judged->high).text);
    } else if (is_within && !is_real) {
        bool is_narrow = fmax(-judged->low, judged->high) <= judged->margin;
        text_format(clause(out), is_narrow ? "same %s" : "%s no worse", info->label);
    } else if (judged->change > CHANGE_AS_FACTOR) {
        double factor = judged->change + 1;
        text_format(clause(out), "%.*f times the %s", factor < 9.95, factor, info->label);
    } else {
        const char *more = info->quantile > 0 ? "higher" : "more";
        const char *less = info->quantile > 0 ? "lower" : "less";
        text_format(clause(out), "%s %s %s%s", figure_percent(fabs(judged->change)).text,
                    judged->change > 0 ? more : less, info->label,
                    is_within && fabs(judged->change) <= judged->margin ? " (within margin)" : "");
    }
    if (judged->waiver.state >= WAIVER_REFUSED)
        text_add(out, waiver_remark(judged->waiver.state));
}

static void errors_describe(const struct judgement *judgement, struct text *out)
{
    const struct metric_judgement *judged = &judgement->metrics[METRIC_ERROR_RATE];
    double baseline = judged->arms[ARM_BASELINE].value;
    double candidate = judged->arms[ARM_CANDIDATE].value;
    if (isnan(candidate))
        return;
    if (baseline == 0 && candidate == 0) {
        bool is_settled = !judged->is_gated || judged->target_met == TARGET_MET;
        text_add(clause(out), is_settled ? "no errors" : "no errors (too few requests to be sure)");
        return;
    }
    text_format(clause(out), "fails %s of requests", figure_percent(candidate).text);
    if (judged->scope)
        text_format(out, " %s", judged->scope);
    if (baseline > 0)
        text_format(out, " (baseline %s)", figure_percent(baseline).text);
    if (judged->verdict == METRIC_INCONCLUSIVE)
        text_add(out, " (undecided)");
}

static void unmeasured_describe(const struct judgement *judgement, struct text *out)
{
    size_t named = 0;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &judgement->metrics[metric];
        bool lacks_gate = judged->is_gated && judged->verdict == METRIC_NOT_MEASURED &&
                          metric != METRIC_ERROR_RATE;
        if (lacks_gate || (judged->has_limit && judged->limit_met == TARGET_NONE))
            text_format(out, "%s%s",
                        named++       ? ", "
                        : out->length ? "; not measured: "
                                      : "not measured: ",
                        metric_info(metric)->label);
    }
}

static void limits_describe(const struct judgement *judgement, const struct rules *rules,
                            struct text *out)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &judgement->metrics[metric];
        const struct limit *limit = &rules->limits[metric];
        if (judged->limit_met != TARGET_MISSED)
            continue;
        bool is_below = limit->has_min && judged->limit_value < limit->min;
        bool is_above = limit->has_max && judged->limit_value > limit->max;
        text_format(clause(out), "%s ", metric_info(metric)->label);
        if (is_below || is_above)
            text_format(out, "of %s is %s its limit of %s",
                        figure_value(metric, judged->limit_value).text, is_below ? "under" : "over",
                        figure_value(metric, is_below ? limit->min : limit->max).text);
        else
            text_add(out, "falls among timeouts");
    }
}

static void comparison_describe(const struct judgement *judgement, struct text *out)
{
    static const enum metric_verdict order[] = {METRIC_REGRESSION, METRIC_INCONCLUSIVE,
                                                METRIC_IMPROVEMENT, METRIC_WITHIN_MARGIN};
    if (judgement->lacks_rounds) {
        text_format(clause(out), "%zu complete round%s, and a verdict needs %d", judgement->rounds,
                    figure_plural(judgement->rounds), ROUNDS_MIN);
        if (judgement->metrics[METRIC_ERROR_RATE].arms[ARM_CANDIDATE].value > 0)
            errors_describe(judgement, out);
        return;
    }
    bool errors_lead = judgement->has_unequal_work;
    if (errors_lead)
        errors_describe(judgement, out);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            if (metric != METRIC_ERROR_RATE && judgement->metrics[metric].is_gated &&
                judgement->metrics[metric].verdict == order[i])
                change_describe(&judgement->metrics[metric], metric, out);
    if (!errors_lead)
        errors_describe(judgement, out);
}

static void run_describe(const struct judgement *judgement, struct text *out)
{
    const struct arm_summary *summary = &judgement->arms[0];
    if (summary->counts.outcomes.ok == 0) {
        text_add(clause(out), outcomes_scheduled(&summary->counts.outcomes)
                                  ? "no request succeeded"
                                  : "nothing was measured");
        return;
    }
    text_format(clause(out), "%s%s requests/s",
                judgement->metrics[METRIC_THROUGHPUT].arms[0].is_lower_bound ? "at least " : "",
                units_number(summary->throughput).text);
    if (summary->error_rate > 0)
        text_format(clause(out), "fails %s of requests", figure_percent(summary->error_rate).text);
    else
        text_add(clause(out), "no errors");
    const struct metric_arm *tail = &judgement->metrics[METRIC_LATENCY_P99].arms[0];
    if (judgement->metrics[METRIC_LATENCY_P99].limit_met != TARGET_MISSED)
        text_format(clause(out), "p99 %s%s", tail->is_lower_bound ? "at least " : "",
                    units_time(tail->value).text);
    if (!isnan(summary->cpu_per_request_ns))
        text_format(clause(out), "%s of CPU per request",
                    units_time(summary->cpu_per_request_ns).text);
}

static uint64_t unsent_in_all(const struct judgement *judgement)
{
    return strain_unsent(&judgement->arms[0].counts.outcomes) +
           strain_unsent(&judgement->arms[1].counts.outcomes);
}

const char *headline_write(const struct judgement *judgement, const struct evidence *evidence)
{
    const struct result_case *source = evidence->source;
    struct text out = {0};
    if (!judgement->is_complete)
        text_add(&out, source->ending == ENDING_FAILED ? "the driver failed" : "interrupted");
    limits_describe(judgement, &source->rules, &out);
    if (source->arm_count == 1)
        run_describe(judgement, &out);
    else
        comparison_describe(judgement, &out);
    if (source->arm_count == 1 && strain_cannot_sustain(evidence, 0))
        text_format(clause(&out), "but it cannot sustain %s",
                    figure_value(METRIC_THROUGHPUT, source->plan.rate).text);
    uint64_t unsent = unsent_in_all(judgement);
    if (unsent)
        text_format(clause(&out), "the driver left %s request%s unsent", units_count(unsent).text,
                    figure_plural(unsent));
    if (evidence->count > 0)
        unmeasured_describe(judgement, &out);
    const char *headline = arena_string(evidence->arena, text_string(&out));
    text_free(&out);
    return headline;
}

static const char *step_after_regression(const struct judgement *judgement, struct arena *arena)
{
    const struct metric_judgement *metrics = judgement->metrics;
    if (metrics[METRIC_ERROR_RATE].target_met == TARGET_MISSED ||
        metrics[METRIC_ERROR_RATE].limit_met == TARGET_MISSED)
        return "Fix the errors first, starting from their first causes; then measure again.";
    if (metric_fails_gate(&metrics[METRIC_CPU_PER_REQUEST]))
        return "Profile both arms at one fixed --rate to see where the extra CPU goes.";
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const char *label = metric_info(metric)->label;
        if (metric_fails_gate(&metrics[metric]))
            return arena_format(arena, "Compare with half of the change, to find what moves %s.",
                                label);
        if (metrics[metric].limit_met == TARGET_MISSED)
            return arena_format(arena, "Change the load (--rate, -c) to find where %s holds.",
                                label);
    }
    return NULL;
}

static const char *step_after_invalid(const struct judgement *judgement,
                                      const struct evidence *evidence)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &judgement->metrics[metric];
        bool is_users = evidence->source->rules.gates[metric].origin == GATE_USER;
        if ((is_users && judged->verdict == METRIC_NOT_MEASURED) ||
            (judged->has_limit && judged->limit_met == TARGET_NONE))
            return arena_format(evidence->arena, "Make %s measurable, or drop its %s.",
                                metric_info(metric)->label, is_users ? "gate" : "limit");
    }
    if (evidence->source->arm_count == 1)
        return NULL;
    return "Let abload read the servers' CPU, or gate a latency: --gate latency_p50=5%.";
}

static const char *step_after_doubt(const struct judgement *judgement, struct arena *arena)
{
    if (judgement->lacks_rounds)
        return "Allow at least 3 rounds (--rounds, --max-time), and 16 if you can.";
    uint32_t rounds = 0;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_judgement *judged = &judgement->metrics[metric];
        if (!metric_is_open(judged))
            continue;
        if (judged->waiver.state == WAIVER_UNDECIDED)
            return arena_format(arena,
                                "Allow more --rounds, to show whether %s stays under the ceilings "
                                "of its exception.",
                                metric_info(metric)->label);
        if (judged->rounds_needed == 0)
            return arena_format(arena,
                                "More rounds will hardly settle %s: use a longer --duration, or "
                                "another margin than %s.",
                                metric_info(metric)->label,
                                figure_margin(metric, judged->margin).text);
        if (judged->rounds_needed > rounds)
            rounds = judged->rounds_needed;
    }
    if (rounds == 0)
        return NULL;
    return arena_format(arena,
                        "About %u rounds should settle it: repeat with --rounds %u, and a "
                        "--max-time that allows them.",
                        rounds, rounds);
}

const char *headline_next_step(const struct judgement *judgement, const struct evidence *evidence,
                               bool has_obstacle)
{
    if (has_obstacle) {
        for (size_t arm = 0; !evidence->source->failed_hook && arm < evidence->source->arm_count;
             arm++)
            if (judgement->arms[arm].error_rate == 1 && !evidence_mishap(evidence, arm))
                return "Make one request succeed first: start from the first cause of the errors.";
        return judgement->finding_count ? judgement->findings[0].next_step : NULL;
    }
    if (judgement->verdict == VERDICT_REGRESSION)
        return step_after_regression(judgement, evidence->arena);
    if (judgement->verdict == VERDICT_PASS)
        return NULL;
    const char *step = NULL;
    if (judgement->has_unequal_work)
        step = "Choose a load at which both arms succeed, and compare again.";
    else if (judgement->is_complete && judgement->verdict == VERDICT_INVALID && evidence->count > 0)
        step = step_after_invalid(judgement, evidence);
    else if (judgement->is_complete && evidence->source->arm_count > 1)
        step = step_after_doubt(judgement, evidence->arena);
    return step || !judgement->finding_count ? step : judgement->findings[0].next_step;
}

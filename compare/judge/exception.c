#include "compare/judge/exception.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "compare/judge/figure.h"

void exception_describe(const struct exception *exception, struct text *out)
{
    text_format(out, "up to %s and %s", figure_margin(exception->metric, exception->margin).text,
                figure_value(exception->metric, exception->max_increase).text);
    for (size_t i = 0; i < exception->when.count; i++) {
        struct pair label = exception->when.items[i];
        text_format(out, "%s %s=%s", i ? " and" : ", when", label.key,
                    label.value ? label.value : "");
    }
    if (exception->expires)
        text_format(out, ", until %s", exception->expires);
    if (exception->artifact)
        text_format(out, ", only for %.12s", exception->artifact);
    if (exception->approved_by)
        text_format(out, ", approved by %s", exception->approved_by);
    if (exception->issue)
        text_format(out, ", issue %s", exception->issue);
}

static bool hash_starts_with(const char *hash, const char *digits)
{
    return hash && strncasecmp(hash, digits, strlen(digits)) == 0;
}

/* An interpreter's hash would cover every script, and a dirty tree is not its commit. */
static bool arm_is_artifact(const struct identity *arm, const char *digits)
{
    for (size_t i = 0; i < arm->artifacts.count; i++)
        if (hash_starts_with(arm->artifacts.items[i].value, digits))
            return true;
    return hash_starts_with(arm->script ? arm->script_sha256 : arm->executable_sha256, digits) ||
           (!arm->revision.is_dirty && hash_starts_with(arm->revision.commit, digits));
}

/* Why an exception is not in force for this case, or NULL. */
static const char *terms_unmet(const struct exception *exception, const struct evidence *evidence,
                               const char *started)
{
    for (size_t i = 0; i < exception->when.count; i++) {
        struct pair wanted = exception->when.items[i];
        const char *value = pairs_find(&evidence->source->labels, wanted.key);
        if (!value)
            return arena_format(evidence->arena, "the label %s is not set", wanted.key);
        if (!wanted.value || strcmp(value, wanted.value) != 0)
            return arena_format(evidence->arena, "the label %s is %s", wanted.key, value);
    }
    if (exception->artifact &&
        !arm_is_artifact(&evidence->source->arms[ARM_CANDIDATE], exception->artifact))
        return "the candidate is another artifact";
    if (!exception->expires)
        return NULL;
    if (!started)
        return "the result has no date";
    if (strncmp(started, exception->expires, strlen("YYYY-MM-DD")) > 0)
        return arena_format(evidence->arena, "it expired on %s", exception->expires);
    return NULL;
}

/* Why the measurement is nothing that may be waived, or NULL. */
static const char *measurement_unfit(const struct metric_judgement *judged, enum metric metric,
                                     bool has_failure)
{
    if (metric == METRIC_ERROR_RATE)
        return "errors are never waived";
    if (has_failure)
        return "a failure or an invalid measurement is never waived";
    if (isnan(judged->low))
        return "the change was not measured";
    if (judged->arms[ARM_BASELINE].is_lower_bound || judged->arms[ARM_CANDIDATE].is_lower_bound)
        return "the change may be larger than was measured";
    return NULL;
}

/* The burden of proof is on the waiver: the whole interval must be under both ceilings. */
static struct waiver ceilings_judge(const struct exception *exception,
                                    const struct metric_judgement *judged, bool is_last_look,
                                    struct arena *arena)
{
    enum metric metric = exception->metric;
    bool falls = metric_info(metric)->more_is_better;
    double worst = metric_worst_change(judged);
    double best = metric_best_change(judged);
    double likely = falls ? -judged->change : judged->change;
    double absolute = exception->max_increase / judged->scale;
    double ceiling = fmin(exception->margin, absolute);
    const char *worsening =
        arena_format(arena, "%s and %s worse", figure_percent(fmax(likely, 0)).text,
                     figure_value(metric, fmax(likely, 0) * judged->scale).text);
    const char *nearer = absolute < exception->margin ? "absolute" : "relative";
    if (worst <= ceiling)
        return (struct waiver){WAIVER_APPLIED, exception,
                               arena_format(arena, "%s is under both ceilings", worsening)};
    if (best > ceiling || (is_last_look && likely > ceiling))
        return (struct waiver){WAIVER_EXCEEDED, exception,
                               arena_format(arena, "%s is over the %s ceiling", worsening, nearer)};
    return (struct waiver){
        WAIVER_UNDECIDED, exception,
        arena_format(arena, "%s, but the interval straddles the %s ceiling", worsening, nearer)};
}

static struct waiver exception_judge(const struct exception *exception,
                                     const struct metric_judgement *judged,
                                     const struct evidence *evidence,
                                     struct circumstances circumstances)
{
    if (!judged->is_gated || judged->target_met == TARGET_MET)
        return (struct waiver){WAIVER_NOT_NEEDED, exception,
                               judged->is_gated ? "the gate holds" : "there is no such gate"};
    const char *refusal = terms_unmet(exception, evidence, circumstances.started);
    if (!refusal)
        refusal = measurement_unfit(judged, exception->metric, circumstances.has_failure);
    if (refusal)
        return (struct waiver){WAIVER_REFUSED, exception, refusal};
    return ceilings_judge(exception, judged, circumstances.is_last_look, evidence->arena);
}

void exceptions_judge(struct judgement *judgement, const struct evidence *evidence,
                      struct circumstances circumstances)
{
    const struct rules *rules = &evidence->source->rules;
    for (size_t i = 0; i < rules->exception_count; i++) {
        struct metric_judgement *judged = &judgement->metrics[rules->exceptions[i].metric];
        struct waiver waiver =
            exception_judge(&rules->exceptions[i], judged, evidence, circumstances);
        if (waiver.state > judged->waiver.state)
            judged->waiver = waiver;
        if (waiver.state == WAIVER_APPLIED)
            judged->target_met = TARGET_MISSED;
    }
}

#include "compare/judge/obstacle.h"

#include <string.h>

#include "compare/judge/figure.h"
#include "compare/judge/look.h"
#include "compare/judge/parity.h"
#include "compare/judge/strain.h"

static const char *first_cause(const struct arm_summary *summary)
{
    const uint64_t *errors = summary->counts.outcomes.errors;
    enum error_class commonest = 0;
    for (enum error_class kind = 0; kind < ERROR_CLASS_COUNT; kind++)
        if (errors[kind] > errors[commonest])
            commonest = kind;
    return summary->causes[commonest] ? summary->causes[commonest] : error_class_name(commonest);
}

static struct obstacle arm_obstacle(const struct arm_summary *summary,
                                    const struct evidence *evidence, size_t arm)
{
    static const char *const fates[] = {[FATE_NOT_STARTED] = "did not start",
                                        [FATE_CRASHED] = "crashed",
                                        [FATE_UNREACHABLE] = "could not be reached"};
    const struct result_case *source = evidence->source;
    const struct outcomes *outcomes = &summary->counts.outcomes;
    const char *name = source->arms[arm].name;
    bool is_candidate = arm == ARM_CANDIDATE;
    struct obstacle obstacle = {is_candidate ? VERDICT_REGRESSION : VERDICT_INVALID, NULL, true};

    const struct round_arm *mishap = evidence_mishap(evidence, arm);
    if (mishap) {
        /* A URL that never answered may be a slip of the pen, and says nothing of a server. */
        if (mishap->fate == FATE_UNREACHABLE && !source->arms[arm].start && outcomes->ok == 0)
            obstacle.verdict = VERDICT_INVALID;
        obstacle.headline = arena_format(evidence->arena, "the %s %s", name, fates[mishap->fate]);
        if (mishap->fate == FATE_UNREACHABLE && mishap->fate_detail)
            obstacle.headline =
                arena_format(evidence->arena, "%s: %s", obstacle.headline, mishap->fate_detail);
    } else if (outcomes->ok == 0 && outcomes_failed(outcomes) > 0) {
        obstacle.headline = arena_format(evidence->arena, "the %s fails 100%% of requests: %s",
                                         name, first_cause(summary));
        /* The candidate gets the rounds that its error rate needs for a verdict of its own. */
        obstacle.is_certain = !is_candidate || evidence->count >= ROUNDS_MIN;
    } else if (source->arm_count > 1 && strain_cannot_sustain(evidence, arm)) {
        obstacle.headline = arena_format(evidence->arena, "the %s cannot sustain %s", name,
                                         figure_value(METRIC_THROUGHPUT, source->plan.rate).text);
        obstacle.is_certain = false;
        /* A slower day can do that too. */
        if (is_candidate && source->diff.is_unpaired) {
            obstacle.verdict = VERDICT_INCONCLUSIVE;
        } else if (is_candidate && !strain_backlog_is_candidates(evidence)) {
            obstacle.verdict = VERDICT_INCONCLUSIVE;
            obstacle.headline = arena_format(
                evidence->arena, "%s, but too few rounds set it apart from the baseline",
                obstacle.headline);
        }
    } else {
        obstacle = (struct obstacle){0};
    }
    return obstacle;
}

static const char *unfairness(const struct arm_summary *arms, const struct evidence *evidence)
{
    const struct result_case *source = evidence->source;
    for (size_t arm = 0; arm < source->arm_count; arm++)
        if (strain_rest_is_unfair(source, arm))
            return arena_format(evidence->arena,
                                "the arms are not comparable: the resting %s takes the other's CPU",
                                source->arms[arm].name);
    struct text traits = {0};
    const char *headline = NULL;
    if (parity_is_broken(arms, &source->rules, &traits))
        headline = arena_format(evidence->arena, "the arms are not comparable (%s)", traits.bytes);
    text_free(&traits);
    return headline;
}

/* A hook often fails because its server has died, and then that is the news. */
static const char *hook_failure(const struct evidence *evidence)
{
    const char *hook = evidence->source->failed_hook;
    for (size_t arm = 0; arm < evidence->source->arm_count; arm++)
        if (evidence_mishap(evidence, arm))
            return NULL;
    if (!hook)
        return NULL;
    return arena_format(evidence->arena, "the %s %s failed", hook,
                        strchr(hook, '_') ? "hook" : "command");
}

struct obstacle obstacle_find(const struct arm_summary arms[ARMS_MAX],
                              const struct evidence *evidence)
{
    const char *mismatch = evidence->source->diff.mismatch;
    const char *failure = mismatch ? mismatch : hook_failure(evidence);
    if (failure)
        return (struct obstacle){VERDICT_INVALID, failure, true};
    struct obstacle first = arm_obstacle(&arms[0], evidence, 0);
    if (evidence->source->arm_count == 1 || first.is_certain)
        return first;
    const char *unfair = unfairness(arms, evidence);
    if (unfair)
        return (struct obstacle){VERDICT_INVALID, unfair, true};
    struct obstacle second = arm_obstacle(&arms[ARM_CANDIDATE], evidence, ARM_CANDIDATE);
    first.is_certain = second.is_certain;
    return first.headline ? first : second;
}

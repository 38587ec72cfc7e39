#include "compare/study/chain.h"

#include <math.h>
#include <string.h>

#include "compare/judge/change.h"
#include "compare/study/joining.h"

#define ALPHA 0.025

struct chainer {
    const struct result *result;
    const struct judgement *judgements;
    struct arena *arena;
    struct chain chain;
    size_t *open; /* the cases that are not yet placed */
    size_t open_count;
};

struct total_figures total_figures(const struct total *total, enum metric metric)
{
    double reach =
        total->variance > 0
            ? sqrt(total->variance) * student_critical(ALPHA, total->variance * total->variance /
                                                                  total->spread_of_variance)
            : 0;
    if (metric == METRIC_ERROR_RATE)
        return (struct total_figures){total->sum, total->sum - reach, total->sum + reach};
    return (struct total_figures){expm1(total->sum), expm1(total->sum - reach),
                                  expm1(total->sum + reach)};
}

const char *chain_name(const struct result_case *link)
{
    return link->scenario ? link->scenario : link->name;
}

struct gate chain_gate(const struct result *result, const struct metric_judgement *metric)
{
    if (!metric->counter)
        return metric->request ? (struct gate){0} : result->totals.gates[metric->metric];
    const struct counter_rule *rule = counters_find(&result->totals.counters, metric->counter);
    return rule ? rule->gate : (struct gate){0};
}

/* As for a verdict, a clean phase must not dilute the other, and no error seen is not none
 * possible. */
static struct estimate errors_estimate(const struct evidence *evidence)
{
    struct estimate worst = change_estimate_errors(evidence, PHASE_COUNT);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        struct estimate own = change_estimate_errors(evidence, phase);
        worst = own.has_errors && own.mean.value > worst.mean.value ? own : worst;
    }
    worst.resolution = -log(ALPHA) / 2 / worst.requests;
    return worst;
}

/* The same estimate that gave the verdict. One that is missing is a gap. */
static struct total link_measure(const struct chainer *chainer, size_t link, const char *key)
{
    const struct judgement *judgement = &chainer->judgements[link];
    for (EACH_METRIC(judged, judgement)) {
        if (strcmp(judged->key, key) != 0 || judgement->verdict == VERDICT_INVALID ||
            judgement->lacks_rounds)
            continue;
        struct arena scratch = {0};
        struct evidence all = evidence_gather(&chainer->result->cases[link], &scratch);
        struct evidence own = evidence_of(&all, judged->request, judged->counter);
        own.basis = judged->basis;
        bool is_errors = judged->metric == METRIC_ERROR_RATE;
        struct estimate estimate =
            is_errors ? errors_estimate(&own) : change_estimate(&own, judged->metric);
        arena_free(&scratch);
        double sum = estimate.mean.value, error = hypot(estimate.mean.error, estimate.resolution);
        if (!is_errors && !estimate.is_log) {
            error /= 1 + sum;
            sum = log1p(sum);
        }
        if (isfinite(sum) && isfinite(error) && (is_errors || isfinite(judged->change)))
            return (struct total){sum, error * error,
                                  pow(error, 4) / (double)(estimate.mean.count - 1), 0};
    }
    return (struct total){.gaps = 1};
}

static void metrics_gather(struct chainer *chainer, size_t link)
{
    struct chain *chain = &chainer->chain;
    for (EACH_METRIC(judged, &chainer->judgements[link])) {
        bool is_wanted = chain_gate(chainer->result, judged).origin != GATE_OFF ||
                         (!judged->request && metric_info(judged->metric)->least_scale < 1 &&
                          (isfinite(judged->change) || judged->metric == METRIC_ERROR_RATE));
        for (size_t i = 0; i < chain->metric_count; i++)
            is_wanted &= strcmp(chain->metrics[i]->key, judged->key) != 0;
        if (!is_wanted)
            continue;
        chain->metrics =
            arena_extend(chainer->arena, chain->metrics, chain->metric_count, sizeof judged);
        chain->metrics[chain->metric_count++] = judged;
    }
}

static const struct revision *link_end(const struct chainer *chainer, size_t link, size_t arm)
{
    return &chainer->result->cases[link].arms[arm].revision;
}

static struct result link_part(const struct chainer *chainer, size_t link)
{
    return result_part_of(chainer->result, link);
}

static int optional_compare(const char *one, const char *other)
{
    return strcmp(one ? one : "", other ? other : "");
}

/* By the time of the commit, and then of the measuring. Of two for one commit, only the first is
 * used: a clean one before a dirty one, a valid one before an invalid one, and then the latest. */
static bool link_precedes(const struct chainer *chainer, size_t one, size_t other)
{
    const struct revision *a = link_end(chainer, one, ARM_CANDIDATE),
                          *b = link_end(chainer, other, ARM_CANDIDATE);
    int by_start =
        optional_compare(link_part(chainer, one).started, link_part(chainer, other).started);
    if (!revisions_share_commit(a, b) && a->committed != b->committed)
        return a->committed < b->committed;
    if (!revisions_share_commit(a, b))
        return by_start ? by_start < 0 : strcmp(a->commit, b->commit) < 0;
    int by_worth = 2 * (a->is_dirty - b->is_dirty) +
                   (chainer->judgements[one].verdict == VERDICT_INVALID) -
                   (chainer->judgements[other].verdict == VERDICT_INVALID);
    return by_worth ? by_worth < 0 : by_start > 0;
}

/* Takes the first of those whose baseline no open one leads to; in a circle, the first of all. */
static size_t link_take(struct chainer *chainer)
{
    size_t best = 0;
    bool is_best_ready = false;
    for (size_t i = 0; i < chainer->open_count; i++) {
        bool is_ready = true;
        for (size_t k = 0; is_ready && k < chainer->open_count; k++)
            is_ready = !revisions_share_commit(link_end(chainer, chainer->open[i], ARM_BASELINE),
                                               link_end(chainer, chainer->open[k], ARM_CANDIDATE));
        if (is_ready != is_best_ready
                ? is_ready
                : link_precedes(chainer, chainer->open[i], chainer->open[best])) {
            best = i;
            is_best_ready = is_ready;
        }
    }
    size_t link = chainer->open[best];
    chainer->open[best] = chainer->open[--chainer->open_count];
    return link;
}

/* SIZE_MAX if the chain lacks it. */
static size_t point_find(const struct chain *chain, const struct revision *revision)
{
    size_t at = chain->point_count;
    while (at-- > 0 && !revisions_share_commit(chain->points[at].revision, revision))
        continue;
    return at;
}

/* The last point that is no newer, so that no stretch is counted twice; SIZE_MAX if there is none.
 */
static size_t point_find_earlier(const struct chain *chain, const struct revision *revision)
{
    size_t at = chain->point_count;
    while (at-- > 0 && chain->points[at].revision->committed > revision->committed)
        continue;
    return at;
}

/* Goes on from the point at `from`, or else from zero. Without a link, that way is a gap. */
static struct chain_point *point_add(struct chainer *chainer, const struct revision *revision,
                                     size_t from, size_t link)
{
    struct chain *chain = &chainer->chain;
    struct chain_point point = {
        revision, link,
        .totals = arena_allocate(chainer->arena, chain->metric_count + 1, sizeof(struct total)),
        .steps = arena_allocate(chainer->arena, chain->metric_count + 1, sizeof(struct total))};
    for (size_t i = 0; chain->point_count && i < chain->metric_count; i++) {
        struct total before = from == SIZE_MAX ? (struct total){0} : chain->points[from].totals[i];
        struct total step = point.steps[i] =
            link == SIZE_MAX ? (struct total){.gaps = 1}
                             : link_measure(chainer, link, chain->metrics[i]->key);
        point.totals[i] = (struct total){before.sum + step.sum, before.variance + step.variance,
                                         before.spread_of_variance + step.spread_of_variance,
                                         before.gaps + step.gaps};
    }
    chain->points = arena_extend(chainer->arena, chain->points, chain->point_count, sizeof point);
    chain->points[chain->point_count] = point;
    return &chain->points[chain->point_count++];
}

static void point_note_changes(const struct chainer *chainer, struct chain_point *point,
                               size_t previous)
{
    struct result before = link_part(chainer, previous), now = link_part(chainer, point->link);
    const struct result_case *cases = chainer->result->cases;
    point->changes_method =
        optional_compare(cases[previous].fingerprint, cases[point->link].fingerprint) != 0;
    point->changes_machine = strcmp(host_describe(&before.host, chainer->arena),
                                    host_describe(&now.host, chainer->arena)) != 0;
}

struct chain chain_make(const struct result *result, const struct judgement *judgements,
                        size_t first, struct arena *arena)
{
    struct chainer chainer = {result, judgements, arena,
                              .chain.name = chain_name(&result->cases[first]),
                              .open = arena_allocate(arena, result->case_count, sizeof(size_t))};
    struct chain *chain = &chainer.chain;
    for (size_t i = first; i < result->case_count; i++) {
        const struct revision *from = link_end(&chainer, i, ARM_BASELINE),
                              *to = link_end(&chainer, i, ARM_CANDIDATE);
        if (strcmp(chain_name(&result->cases[i]), chain->name) != 0)
            continue;
        metrics_gather(&chainer, i);
        if (from->commit && to->commit && !revisions_share_commit(from, to))
            chainer.open[chainer.open_count++] = i;
        else
            chain->unused++;
    }
    for (size_t previous = SIZE_MAX; chainer.open_count;) {
        size_t link = link_take(&chainer);
        const struct revision *from = link_end(&chainer, link, ARM_BASELINE),
                              *to = link_end(&chainer, link, ARM_CANDIDATE);
        if (point_find(chain, to) != SIZE_MAX) {
            chain->unused++;
            continue;
        }
        if (point_find(chain, from) == SIZE_MAX)
            point_add(&chainer, from, point_find_earlier(chain, from), SIZE_MAX);
        struct chain_point *point = point_add(&chainer, to, point_find(chain, from), link);
        if (previous != SIZE_MAX)
            point_note_changes(&chainer, point, previous);
        previous = link;
    }
    return *chain;
}

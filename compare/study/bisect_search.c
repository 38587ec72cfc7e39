#include "compare/study/bisect_search.h"

#include <math.h>
#include <string.h>

/* A counter can be exact, and its margin zero. */
#define ROUNDING 1e-9

/* How much worse a metric got, as a logarithm, so that those of neighbouring spans add up. */
struct effect {
    double size, reach;
};

struct span {
    struct commits path; /* the commit before it, and then its own */
    struct effect effects[SUSPECTS_MAX];
    enum effort effort; /* that gave those; EFFORT_NONE if they follow from other spans' */
    bool fails;         /* its last commit fails requests or crashes, and its first does not */
};

struct search {
    struct bisection *found;
    const struct result *result;
    const struct judgement *judgements;
    struct arena *arena;
};

enum answer_state {
    ANSWER_PENDING,
    ANSWER_USELESS,
    ANSWER_GIVEN
};

const struct effort_info *effort_info(enum effort effort)
{
    static const struct effort_info efforts[] = {
        [EFFORT_NONE] = {"", 0},        [EFFORT_SHORT_PROBE] = {"short probe", 4},
        [EFFORT_PROBE] = {"probe", 12}, [EFFORT_LONG_PROBE] = {"long probe", 32},
        [EFFORT_FULL] = {"full", 0},    [EFFORT_PROFILE] = {"profile", ROUNDS_MIN}};
    return &efforts[effort];
}

static double change_to_effect(enum metric metric, double change)
{
    return log(metric_worsening(metric, fmax(change, -0.999)));
}

static double effect_to_change(enum metric metric, double effect)
{
    return expm1(metric_info(metric)->more_is_better ? -effect : effect);
}

static double margin_to_effect(const struct metric_judgement *judged)
{
    return change_to_effect(judged->metric, metric_info(judged->metric)->more_is_better
                                                ? -judged->margin
                                                : judged->margin);
}

static double gate_sureness(const struct metric_judgement *judged)
{
    return metric_fails_gate(judged) && judged->metric != METRIC_ERROR_RATE
               ? metric_best_change(judged) / judged->margin
               : 0;
}

const struct metric_judgement *bisection_blamed_metric(const struct judgement *judgement)
{
    const struct metric_judgement *blamed = &judgement->metrics[METRIC_ERROR_RATE];
    for (EACH_METRIC(judged, judgement))
        blamed = gate_sureness(judged) > gate_sureness(blamed) ? judged : blamed;
    return blamed;
}

static bool judgement_fails_outright(const struct judgement *judgement)
{
    return judgement->verdict == VERDICT_REGRESSION &&
           bisection_blamed_metric(judgement)->metric == METRIC_ERROR_RATE;
}

size_t bisection_find_case(const struct bisection *bisection, const struct result *result,
                           struct comparison comparison)
{
    const struct commit *commits = bisection->ancestry.range->commits;
    for (size_t i = 0; i < result->case_count; i++) {
        const struct result_case *own = &result->cases[i];
        const char *effort = own->step;
        if (revisions_share_commit(&own->arms[ARM_BASELINE].revision,
                                   &commits[comparison.from].revision) &&
            revisions_share_commit(&own->arms[ARM_CANDIDATE].revision,
                                   &commits[comparison.to].revision) &&
            effort && strcmp(effort, effort_info(comparison.effort)->name) == 0)
            return i;
    }
    return SIZE_MAX;
}

static struct comparison span_comparison(const struct span *span, enum effort effort)
{
    return (struct comparison){span->path.items[0], span->path.items[span->path.count - 1], effort};
}

/* NULL if it is still to be done, in which case it may become the next. */
static const struct judgement *search_ask(struct search *search, struct comparison comparison)
{
    size_t index = bisection_find_case(search->found, search->result, comparison);
    if (index == SIZE_MAX && !search->found->wanted.effort)
        search->found->wanted = comparison;
    return index != SIZE_MAX && search->judgements[index].is_complete ? &search->judgements[index]
                                                                      : NULL;
}

/* Gives the span what a comparison of its ends says. */
static enum answer_state span_measure(struct search *search, struct span *span, enum effort effort)
{
    const struct bisection *found = search->found;
    /* A probe is too short to tell whether requests fail. */
    effort = found->suspect_count ? effort : EFFORT_FULL;
    struct comparison comparison = span_comparison(span, effort);
    const struct judgement *judgement = search_ask(search, comparison);
    if (!judgement)
        return ANSWER_PENDING;
    span->effort = effort;
    span->fails = judgement_fails_outright(judgement);
    bool is_useful = judgement->verdict != VERDICT_INVALID && !found->skipped[comparison.to];
    if (!found->suspect_count)
        is_useful &= span->fails || judgement->reason == REASON_GATE_REGRESSED ||
                     judgement->reason == REASON_GATE_UNDECIDED ||
                     judgement->verdict == VERDICT_PASS;
    for (size_t i = 0; i < found->suspect_count; i++) {
        size_t index = (size_t)(found->suspects[i] - found->whole->metrics);
        if (index >= judgement->metric_count)
            return ANSWER_USELESS;
        const struct metric_judgement *judged = &judgement->metrics[index];
        enum metric metric = judged->metric;
        bool is_known = !isnan(judged->change) && !isnan(judged->low);
        span->effects[i] = (struct effect){
            is_known ? change_to_effect(metric, judged->change) : NAN,
            fabs(change_to_effect(metric, judged->high) - change_to_effect(metric, judged->low)) /
                2};
        is_useful &= is_known || i > 0;
    }
    return is_useful ? ANSWER_GIVEN : ANSWER_USELESS;
}

enum suspicion {
    SUSPICION_NONE,
    SUSPICION_NEAR_MARGIN, /* more rounds would tell little */
    SUSPICION_VAGUE,
    SUSPICION_LIKELY
};

static enum suspicion span_suspicion(const struct bisection *found, const struct span *span)
{
    enum suspicion gravest = span->fails ? SUSPICION_LIKELY : SUSPICION_NONE;
    for (size_t i = 0; i < found->suspect_count; i++) {
        struct effect effect = span->effects[i];
        double margin = margin_to_effect(found->suspects[i]) + ROUNDING;
        enum suspicion own = effect.size > margin                      ? SUSPICION_LIKELY
                             : !(effect.size + effect.reach >= margin) ? SUSPICION_NONE
                             : effect.reach > margin / 2               ? SUSPICION_VAGUE
                                                                       : SUSPICION_NEAR_MARGIN;
        gravest = own > gravest ? own : gravest;
    }
    return gravest;
}

static void span_file(struct search *search, const struct span *span, struct stretches *list,
                      const char *why)
{
    const struct bisection *found = search->found;
    struct comparison whole = span_comparison(span, EFFORT_FULL);
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].from == whole.from && list->items[i].to == whole.to)
            return;
    list->items = arena_extend(search->arena, list->items, list->count, sizeof *list->items);
    list->items[list->count++] = (struct stretch_found){
        whole.from,
        whole.to,
        span->path.count - 1,
        bisection_find_case(found, search->result, whole),
        found->suspect_count ? effect_to_change(found->suspects[0]->metric, span->effects[0].size)
                             : NAN,
        why};
}

/* False, with the span filed as undecided, unless the answer was given. */
static bool span_accept(struct search *search, const struct span *span, enum answer_state state)
{
    if (state != ANSWER_GIVEN)
        span_file(search, span, &search->found->undecided,
                  state == ANSWER_PENDING ? "the search stopped here"
                                          : "the comparison of its ends gave no figure");
    return state == ANSWER_GIVEN;
}

static void span_explore(struct search *search, struct span span);

/* Whether the branches that a merge brought in hold something to blame, or still may. */
static bool merge_explore(struct search *search, size_t parent, size_t merge)
{
    struct bisection *found = search->found;
    size_t before = found->culprits.count + found->undecided.count;
    struct stretches cleared = found->cleared;
    found->cleared = (struct stretches){0};
    const struct commits *parents = &found->ancestry.parents[merge];
    for (size_t i = 0; i < parents->count; i++) {
        size_t tip = parents->items[i];
        struct span side = {
            .path =
                ancestry_path(&found->ancestry, ancestry_fork(&found->ancestry, parent, tip), tip)};
        if (side.path.count < 2)
            continue;
        struct span measured = side;
        enum answer_state state = span_measure(search, &measured, EFFORT_SHORT_PROBE);
        if (state != ANSWER_USELESS && span_accept(search, &side, state))
            span_explore(search, measured);
    }
    found->cleared = cleared;
    return found->culprits.count + found->undecided.count > before;
}

/* Of a span with no commit inside that can be measured. */
static void span_confirm(struct search *search, struct span span)
{
    struct bisection *found = search->found;
    bool is_one = span.path.count == 2;
    if (is_one && merge_explore(search, span.path.items[0], span.path.items[1]))
        return;
    if (!span_accept(search, &span, span_measure(search, &span, EFFORT_FULL)))
        return;
    const struct judgement *judgement = search_ask(search, span_comparison(&span, EFFORT_FULL));
    if (judgement->verdict == VERDICT_PASS)
        span_file(search, &span, &found->cleared, NULL);
    else if (judgement->verdict != VERDICT_REGRESSION)
        span_file(search, &span, &found->undecided, "its change is too near the margin to tell");
    else if (is_one)
        span_file(search, &span, &found->culprits, NULL);
    else
        span_file(search, &span, &found->undecided,
                  "one of them is to blame, but those before the last were skipped");
}

/* The place in the path of the commit nearest to its middle that is not skipped; or 0. */
static size_t span_middle(const struct bisection *found, const struct span *span)
{
    size_t last = span->path.count - 1;
    for (size_t away = 0; away < last; away++) {
        size_t at = away % 2 ? last / 2 + (away + 1) / 2 : last / 2 - away / 2;
        if (at > 0 && at < last && !found->skipped[span->path.items[at]])
            return at;
    }
    return 0;
}

static void span_explore(struct search *search, struct span span)
{
    struct bisection *found = search->found;
    while (span_suspicion(found, &span) == SUSPICION_VAGUE && span.effort < EFFORT_LONG_PROBE) {
        struct span measured = span;
        if (!span_accept(search, &span, span_measure(search, &measured, span.effort + 1)))
            return;
        span = measured;
    }
    if (span_suspicion(found, &span) == SUSPICION_NONE) {
        span_file(search, &span, &found->cleared, NULL);
        return;
    }
    for (size_t middle; (middle = span_middle(found, &span));) {
        struct span first = {.path = {span.path.items, middle + 1}};
        enum answer_state state = span_measure(search, &first, EFFORT_SHORT_PROBE);
        if (state == ANSWER_USELESS) {
            if (!found->skipped[span.path.items[middle]])
                found->skipped[span.path.items[middle]] = "it could not be measured";
            continue;
        }
        if (!span_accept(search, &span, state))
            return;
        struct span second = {.path = {span.path.items + middle, span.path.count - middle},
                              .fails = span.fails && !first.fails};
        for (size_t i = 0; i < found->suspect_count; i++)
            second.effects[i] =
                (struct effect){span.effects[i].size - first.effects[i].size,
                                hypot(span.effects[i].reach, first.effects[i].reach)};
        span_explore(search, first);
        span_explore(search, second);
        return;
    }
    span_confirm(search, span);
}

static void skipped_gather(struct search *search)
{
    for (size_t i = 0; i < search->result->case_count * ARMS_MAX; i++) {
        const struct result_case *source = &search->result->cases[i / ARMS_MAX];
        struct evidence evidence = evidence_gather(source, search->arena);
        const struct round_arm *failure = evidence_failure(&evidence, i % ARMS_MAX);
        size_t commit =
            ancestry_find(&search->found->ancestry, source->arms[i % ARMS_MAX].revision.commit);
        if (!failure || failure->excuse || commit == SIZE_MAX ||
            !search->judgements[i / ARMS_MAX].is_complete)
            continue;
        if (failure->fate == FATE_NOT_STARTED)
            search->found->skipped[commit] =
                failure->has_failed_build ? "it does not build" : "it does not start";
        if (failure->fate == FATE_SETUP_FAILED)
            search->found->skipped[commit] = "it fails the set-up";
    }
}

static void suspects_gather(struct bisection *found)
{
    const struct metric_judgement *surest = bisection_blamed_metric(found->whole);
    if (surest->metric == METRIC_ERROR_RATE)
        return;
    found->suspects[found->suspect_count++] = surest;
    for (EACH_METRIC(judged, found->whole))
        if (judged != surest && gate_sureness(judged) > 0 && found->suspect_count < SUSPECTS_MAX)
            found->suspects[found->suspect_count++] = judged;
}

/* With no culprit, the parts must also hold most of the whole, or else a probe was wrong. */
static bool cleared_add_up(const struct bisection *found)
{
    if (!found->suspect_count || found->undecided.count)
        return false;
    const struct metric_judgement *suspect = found->suspects[0];
    double sum = 0;
    for (size_t i = 0; i < found->cleared.count; i++)
        sum += change_to_effect(suspect->metric, found->cleared.items[i].change);
    return sum > margin_to_effect(suspect) + ROUNDING &&
           (found->culprits.count || sum > change_to_effect(suspect->metric, suspect->change) / 2);
}

struct bisection bisection_replay(const struct result *result, const struct judgement *judgements,
                                  struct arena *arena)
{
    struct bisection found = {
        .ancestry = ancestry_make(&result->range, arena),
        .skipped = arena_allocate(arena, result->range.count + 1, sizeof *found.skipped)};
    struct search search = {&found, result, judgements, arena};
    struct span whole = {
        .path =
            ancestry_path(&found.ancestry, ancestry_find(&found.ancestry, result->range.good), 0)};
    if (whole.path.count < 2)
        return found;
    skipped_gather(&search);
    found.whole = search_ask(&search, span_comparison(&whole, EFFORT_FULL));
    if (!found.whole) {
        span_accept(&search, &whole, ANSWER_PENDING);
        return found;
    }
    found.is_regression = found.whole->verdict == VERDICT_REGRESSION && !found.skipped[0];
    if (!found.is_regression)
        return found;
    suspects_gather(&found);
    span_measure(&search, &whole, EFFORT_FULL);
    span_explore(&search, whole);
    found.is_creep = cleared_add_up(&found);
    return found;
}

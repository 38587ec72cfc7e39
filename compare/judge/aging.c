#include "compare/judge/aging.h"

#include <math.h>

#include "compare/judge/figure.h"
#include "compare/judge/student.h"
#include "compare/judge/verdict.h"

/* For each request. Heaps that do not leak differ by less. */
#define LEAK_MIN_BYTES 16
#define STALL_MIN_NS (30.0 * NS_PER_MS)
/* How unlikely stalls must be as chance; see stalls_find(). */
#define STALL_ODDS 400
#define AGE_ALPHA 0.001
#define AGE_CHANGE_MIN 0.05

enum {
    BLOCKS = ROUNDS_FOR_SHAPE,
    STEPS = BLOCKS - 1,
    FACTOR_STEPS = 30 /* of a tenth each, in which F is tried */
};

/* ---- A leak ---- */

/* The least memory that an arm had in a block of rounds, which is the nearest to what a collector
 * cannot free, and how many requests it had served as the block began. */
struct low_point {
    double bytes, requests;
};

static void low_points_find(const struct evidence *evidence, size_t arm,
                            struct low_point lows[BLOCKS])
{
    double requests = 0;
    for (size_t block = 0; block < BLOCKS; block++)
        lows[block] = (struct low_point){NAN, NAN};
    for (size_t i = 0; i < evidence->count; i++) {
        const struct sample *sample = evidence_sample(evidence, i, arm, evidence->cost_phase);
        struct low_point *low = &lows[i * BLOCKS / evidence->count];
        requests += evidence_served(evidence, i, arm);
        if (isnan(low->requests))
            low->requests = requests;
        low->bytes = fmin(low->bytes, sample ? sample->usage.memory_end_bytes : NAN);
    }
}

/* A heap grows in a few leaps, and a leak all the time. So the candidate has to keep more than the
 * baseline from nearly every block to the next, and as a rule twice as much. NaN if that is not
 * known. */
static double leak_find(const struct evidence *evidence)
{
    double kept[ARMS_MAX][STEPS], more[STEPS];
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        struct low_point lows[BLOCKS];
        low_points_find(evidence, arm, lows);
        for (size_t i = 0; i < STEPS; i++)
            kept[arm][i] =
                (lows[i + 1].bytes - lows[i].bytes) / (lows[i + 1].requests - lows[i].requests);
    }
    for (size_t i = 0; i < STEPS; i++) {
        more[i] = kept[ARM_CANDIDATE][i] - kept[ARM_BASELINE][i];
        if (!isfinite(more[i]))
            return NAN;
    }
    double leak = median_sort(more, STEPS);
    double usual = fmax(median_sort(kept[ARM_BASELINE], STEPS), 0);
    bool is_much = median_sort(kept[ARM_CANDIDATE], STEPS) > 2 * usual + LEAK_MIN_BYTES;
    return is_much && more[1] > LEAK_MIN_BYTES ? leak : 0;
}

/* ---- Stalls ---- */

/* The longest latency of each round, in rising order. */
static double *longest_sort(const struct evidence *evidence, size_t arm, enum phase phase)
{
    struct evidence own = *evidence;
    own.cost_phase = phase;
    double *longest = arena_allocate(evidence->arena, evidence->count, sizeof *longest);
    for (size_t i = 0; i < evidence->count; i++)
        longest[i] = fmax(evidence_read(&own, i, arm, METRIC_LATENCY_MAX).value, 0);
    median_sort(longest, evidence->count);
    return longest;
}

/* A pause of the machine or of a collector hits either arm as often, and one that is F times as
 * long is taken to be F times as rare. So if the k longest are the candidate's and F times the
 * baseline's, the odds against chance are (2F)^k. The baseline is forgiven its very longest. */
static void stalls_find(const struct evidence *evidence, struct aging *aging)
{
    size_t count = evidence->count;
    double *longest[PHASE_COUNT][ARMS_MAX];
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        for (size_t arm = 0; arm < ARMS_MAX; arm++)
            longest[phase][arm] = longest_sort(evidence, arm, phase);
    double *stalls = arena_allocate(evidence->arena, PHASE_COUNT * count, sizeof *stalls);
    double best_odds = log(STALL_ODDS);
    for (int step = 0; step < FACTOR_STEPS; step++) {
        double factor = MUCH_WORSE * pow(1.1, step);
        for (size_t forgiven = 1; forgiven <= count / 4; forgiven++) {
            size_t found = 0;
            for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
                double usual_ns = longest[phase][ARM_BASELINE][count - 1 - forgiven];
                for (size_t i = 0; i < count; i++)
                    if (longest[phase][ARM_CANDIDATE][i] >
                        fmax(factor * usual_ns, usual_ns + STALL_MIN_NS))
                        stalls[found++] = longest[phase][ARM_CANDIDATE][i];
            }
            double odds = (double)found * log(2 * factor);
            if (found < greatest(ROUNDS_MIN, (forgiven - 1) * BLOCKS) || odds < best_odds)
                continue;
            best_odds = odds;
            aging->stalls = found;
            aging->stall_ns = (uint64_t)median_sort(stalls, found);
        }
    }
}

/* ---- A change that depends on age ---- */

static struct mean ratio_over(const struct evidence *evidence, enum metric metric, size_t from,
                              size_t count)
{
    double *ratios = arena_allocate(evidence->arena, count, sizeof *ratios);
    for (size_t i = 0; i < count; i++)
        ratios[i] = log(evidence_read(evidence, from + i, ARM_CANDIDATE, metric).value /
                        evidence_read(evidence, from + i, ARM_BASELINE, metric).value);
    return mean_of(ratios, count);
}

/* Holds the first quarter of the rounds against the last. */
static void change_find(const struct evidence *evidence, enum metric metric, struct aging *aging)
{
    size_t quarter = evidence->count / 4;
    struct mean first = ratio_over(evidence, metric, 0, quarter);
    struct mean last = ratio_over(evidence, metric, evidence->count - quarter, quarter);
    struct mean apart = {last.value - first.value, hypot(first.error, last.error), 2 * quarter - 1};
    if (isfinite(apart.error) &&
        fabs(apart.value) > fmax(AGE_CHANGE_MIN, mean_reach(apart, AGE_ALPHA)))
        aging->young = (struct age_change){evidence->source->plan.soak_ns / 4 / ARMS_MAX, metric,
                                           expm1(first.value), expm1(last.value)};
}

struct aging aging_find(const struct evidence *evidence)
{
    const struct plan *plan = &evidence->source->plan;
    struct aging aging = {.young = plan->age_change};
    if (!plan->soak_ns || evidence->source->arm_count < ARMS_MAX)
        return aging;
    if (evidence->count < BLOCKS) {
        aging.unseen = "leaks and stalls (too few rounds)";
        return aging;
    }
    aging.leak_bytes = leak_find(evidence);
    if (isnan(aging.leak_bytes))
        aging.unseen = "leaks (memory could not be read)";
    stalls_find(evidence, &aging);
    change_find(evidence, METRIC_THROUGHPUT, &aging);
    change_find(evidence, METRIC_CPU_PER_REQUEST, &aging);
    return aging;
}

void aging_describe_change(const struct aging *aging, struct text *out)
{
    const struct age_change *change = &aging->young;
    text_format(out, "%s %s in the first %s under load and %s later",
                metric_info(change->metric)->label,
                figure_change(change->metric, change->young).text,
                units_time((double)change->until_ns).text,
                figure_change(change->metric, change->steady).text);
}

bool aging_describe(const struct aging *aging, const struct plan *plan, struct text *out)
{
    size_t length = out->length;
    if (aging->leak_bytes > 0)
        text_format(out, "%sa leak of %s per request", out->length ? ", " : "",
                    units_size(aging->leak_bytes).text);
    if (aging->stalls > 0)
        text_format(out, "%sa stall of about %s that came %zu times", out->length ? ", " : "",
                    units_time((double)aging->stall_ns).text, aging->stalls);
    /* The verdict is on the steady state, or in a soak on all ages together. */
    double young = metric_worsening(aging->young.metric, aging->young.young);
    double old = metric_worsening(aging->young.metric, aging->young.steady);
    if (young > MUCH_WORSE * fmax(old, 1) ||
        (plan->soak_ns && old > fmax(young, 1 + AGE_CHANGE_MIN))) {
        text_add(out, out->length ? ", " : "");
        aging_describe_change(aging, out);
    }
    return out->length > length;
}

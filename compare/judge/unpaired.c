#include "compare/judge/unpaired.h"

#include <math.h>

/* A single round shows no spread, yet its count of errors is a matter of chance. */
#define COUNTING_ERRORS 3

/* One arm's figures, from the rounds that it has. */
struct side {
    double *values;
    size_t count;
    double resolution; /* the coarsest */
    double requests;
    bool is_bound, is_positive;
};

static struct side side_read(const struct evidence *evidence, size_t arm, enum metric metric)
{
    struct side side = {.values =
                            arena_allocate(evidence->arena, evidence->count + 1, sizeof(double)),
                        .is_positive = true};
    for (size_t i = 0; i < evidence->count; i++) {
        struct reading reading = evidence_read(evidence, i, arm, metric);
        if (isnan(reading.value))
            continue;
        side.values[side.count++] = reading.value;
        side.resolution = fmax(side.resolution, reading.resolution);
        side.is_bound |= reading.is_among_timeouts;
        side.is_positive &= reading.value > 0;
        const struct sample *sample = evidence_sample(evidence, i, arm, evidence->cost_phase);
        if (sample)
            side.requests +=
                (double)(sample->counts.outcomes.ok + outcomes_failed(&sample->counts.outcomes));
    }
    return side;
}

/* Welch's standard error, with the freedom of the smaller arm, which errs on the wide side. An arm
 * with one round is taken to spread as the other does. */
static struct mean means_subtract(struct mean baseline, struct mean candidate)
{
    struct mean fewer = baseline.count < candidate.count ? baseline : candidate;
    struct mean more = baseline.count < candidate.count ? candidate : baseline;
    if (fewer.count == 1) {
        fewer.error = more.error * sqrt((double)more.count);
        fewer.count = more.count;
    }
    return (struct mean){candidate.value - baseline.value, hypot(fewer.error, more.error),
                         fewer.count};
}

static void errors_allow(struct estimate *estimate, const struct side *sides, double drift)
{
    double variance = 0;
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        double rate = estimate->arms[arm].value;
        variance += rate * (1 - rate) / sides[arm].requests;
        estimate->has_errors |= rate > 0;
    }
    estimate->requests = fmin(sides[ARM_BASELINE].requests, sides[ARM_CANDIDATE].requests);
    estimate->resolution = COUNTING_ERRORS * sqrt(variance);
    estimate->drift = drift * estimate->arms[ARM_BASELINE].value;
}

struct estimate unpaired_estimate(const struct evidence *evidence, enum metric metric)
{
    const struct diff *diff = &evidence->source->diff;
    struct side sides[ARMS_MAX] = {side_read(evidence, ARM_BASELINE, metric),
                                   side_read(evidence, ARM_CANDIDATE, metric)};
    struct estimate estimate = {.is_unpaired = true,
                                .mean = {NAN, NAN, 0},
                                .is_log = metric != METRIC_ERROR_RATE &&
                                          metric_info(metric)->least_scale == 0 &&
                                          sides[0].is_positive && sides[1].is_positive};
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        estimate.arms[arm] =
            estimate_describe(evidence, sides[arm].values, sides[arm].count, estimate.is_log);
        estimate.arms[arm].is_lower_bound = sides[arm].is_bound;
    }
    if (sides[ARM_BASELINE].count == 0 || sides[ARM_CANDIDATE].count == 0)
        return estimate;
    estimate.scale = estimate_scale(metric, estimate.arms[ARM_BASELINE].value);
    estimate.mean.count = 1;
    if (estimate.scale <= 0)
        return estimate;

    struct mean means[ARMS_MAX];
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        double *values = sides[arm].values;
        for (size_t i = 0; i < sides[arm].count; i++)
            values[i] = estimate.is_log ? log(values[i]) : values[i] / estimate.scale;
        means[arm] = mean_of(values, sides[arm].count);
        estimate.resolution +=
            sides[arm].resolution / (estimate.is_log ? estimate.arms[arm].value : estimate.scale);
    }
    estimate.mean = means_subtract(means[ARM_BASELINE], means[ARM_CANDIDATE]);
    double drift = diff->has_drift ? diff->drift : NAN;
    estimate.drift = estimate.is_log ? log1p(drift) : drift;
    if (metric == METRIC_ERROR_RATE)
        errors_allow(&estimate, sides, drift);
    return estimate;
}

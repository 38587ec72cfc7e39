#include "compare/judge/change.h"

#include <math.h>

#include "compare/judge/unpaired.h"

/* The rounds that gave a figure for every arm. */
struct series {
    double *values[ARMS_MAX];
    double *differences;
    size_t count;
};

static struct series series_create(const struct evidence *evidence)
{
    struct series series = {0};
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        series.values[arm] = arena_allocate(evidence->arena, evidence->count + 1, sizeof(double));
    series.differences = arena_allocate(evidence->arena, evidence->count + 1, sizeof(double));
    return series;
}

static struct mean series_differences(const struct series *series, bool is_log, double scale)
{
    for (size_t i = 0; i < series->count; i++) {
        double baseline = series->values[ARM_BASELINE][i];
        double candidate = series->values[ARM_CANDIDATE][i];
        series->differences[i] =
            is_log ? log(candidate / baseline) : (candidate - baseline) / scale;
    }
    return mean_of(series->differences, series->count);
}

struct estimate change_estimate(const struct evidence *evidence, enum metric metric)
{
    if (evidence->source->diff.is_unpaired)
        return unpaired_estimate(evidence, metric);
    bool is_paired = evidence->source->arm_count > 1;
    size_t arm_count = is_paired ? ARMS_MAX : 1;
    struct series series = series_create(evidence);
    struct estimate estimate = {.is_log = is_paired && metric_info(metric)->least_scale == 0};
    bool is_bound[ARMS_MAX] = {0};
    double resolutions[ARMS_MAX] = {0};
    for (size_t i = 0; i < evidence->count; i++) {
        struct reading readings[ARMS_MAX] = {0};
        for (size_t arm = 0; arm < arm_count; arm++)
            readings[arm] = evidence_read(evidence, i, arm, metric);
        estimate.has_lost_rounds |=
            !isnan(readings[ARM_BASELINE].value) && readings[ARM_CANDIDATE].is_lost;
        if (isnan(readings[ARM_BASELINE].value) || isnan(readings[ARM_CANDIDATE].value))
            continue;
        for (size_t arm = 0; arm < arm_count; arm++) {
            series.values[arm][series.count] = readings[arm].value;
            resolutions[arm] += readings[arm].resolution;
            is_bound[arm] |= readings[arm].is_among_timeouts;
            /* A zero has no logarithm, and its round may not be dropped. */
            estimate.is_log &= readings[arm].value > 0;
        }
        series.count++;
    }
    estimate.arms[ARM_CANDIDATE] = (struct metric_arm){NAN, NAN, NAN, NAN, NAN, false};
    for (size_t arm = 0; arm < arm_count; arm++) {
        estimate.arms[arm] =
            estimate_describe(evidence, series.values[arm], series.count, estimate.is_log);
        estimate.arms[arm].is_lower_bound = is_bound[arm];
    }

    double scale = estimate_scale(metric, estimate.arms[ARM_BASELINE].value);
    estimate.scale = scale;
    estimate.mean = (struct mean){NAN, NAN, series.count};
    if (!is_paired || series.count == 0 || scale <= 0)
        return estimate;
    estimate.mean = series_differences(&series, estimate.is_log, scale);
    estimate.differences = series.differences;
    for (size_t arm = 0; arm < arm_count; arm++)
        estimate.resolution += resolutions[arm] / (double)series.count /
                               (estimate.is_log ? estimate.arms[arm].value : scale);
    return estimate;
}

struct estimate change_estimate_errors(const struct evidence *evidence, enum phase phase)
{
    if (evidence->source->diff.is_unpaired) /* a run has one phase */
        return unpaired_estimate(evidence, METRIC_ERROR_RATE);
    struct series series = series_create(evidence);
    struct estimate estimate = {0};
    double requests[ARMS_MAX] = {0};
    for (size_t i = 0; i < evidence->count; i++) {
        bool is_paired = true;
        for (size_t arm = 0; arm < ARMS_MAX; arm++) {
            struct outcomes outcomes = evidence_outcomes(evidence, i, arm, phase);
            double rate = outcomes_error_rate(&outcomes);
            series.values[arm][series.count] = rate;
            requests[arm] += (double)(outcomes.ok + outcomes_failed(&outcomes));
            estimate.has_errors |= rate > 0;
            is_paired &= !isnan(rate);
        }
        series.count += is_paired;
    }
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        estimate.arms[arm] = estimate_describe(evidence, series.values[arm], series.count, false);
    estimate.mean = series_differences(&series, false, 1);
    estimate.differences = series.differences;
    estimate.requests = fmin(requests[ARM_BASELINE], requests[ARM_CANDIDATE]);
    return estimate;
}

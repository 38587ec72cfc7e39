#include "compare/judge/estimate.h"

#include <math.h>

struct metric_arm estimate_describe(const struct evidence *evidence, const double *values,
                                    size_t count, bool is_log)
{
    if (count == 0)
        return (struct metric_arm){NAN, NAN, NAN, NAN, NAN, false};
    double *sorted = arena_allocate(evidence->arena, count, sizeof *sorted);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += is_log ? log(values[i]) : values[i];
        sorted[i] = values[i];
    }
    double median = median_sort(sorted, count);
    return (struct metric_arm){
        .value = is_log ? exp(sum / (double)count) : sum / (double)count,
        .min = sorted[0],
        .median = median,
        .max = sorted[count - 1],
        .spread = median > 0 ? (sorted[count - 1 - count / 10] - sorted[count / 10]) / median : NAN,
    };
}

double estimate_scale(enum metric metric, double baseline)
{
    if (metric == METRIC_ERROR_RATE)
        return 1;
    double least_scale = metric_info(metric)->least_scale;
    return baseline < least_scale ? least_scale : baseline;
}

double estimate_floor(enum metric metric, double change)
{
    return change < -1 && metric_info(metric)->least_scale == 0 ? -1 : change;
}

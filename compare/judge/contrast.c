#include "compare/judge/contrast.h"

#include <math.h>
#include <stdlib.h>

#include "compare/judge/estimate.h"
#include "compare/judge/look.h"
#include "compare/judge/student.h"

#define INTERVAL_ALPHA 0.025 /* at each end */
#define DIMENSION_ALPHA 0.01 /* that any row of a dimension stands out by chance */
#define NOTABLE_CHANGE 0.05
#define NOTABLE_ERROR_RATE 0.001

struct table {
    const struct series *series;
    size_t count, rounds;
    double *by_round, *by_row; /* scratch */
};

static struct mean mean_of_known(const struct table *table, const double *values)
{
    size_t count = 0;
    for (size_t i = 0; i < table->rounds; i++)
        if (isfinite(values[i]))
            table->by_round[count++] = values[i];
    return mean_of(table->by_round, count);
}

static void row_estimate(struct breakdown_row *row, const struct series *series,
                         const struct table *table)
{
    const double *before = series->values[ARM_BASELINE];
    const double *after = series->values[ARM_CANDIDATE];
    bool is_rate = row->metric == METRIC_ERROR_RATE;
    bool is_log = !is_rate;
    double sums[ARMS_MAX] = {0};
    for (size_t i = 0; i < table->rounds; i++)
        if (!isnan(before[i] + after[i]))
            is_log &= before[i] > 0 && after[i] > 0;
    for (size_t i = 0; i < table->rounds; i++) {
        if (isnan(before[i] + after[i]))
            continue;
        row->rounds++;
        sums[ARM_BASELINE] += is_log ? log(before[i]) : before[i];
        sums[ARM_CANDIDATE] += is_log ? log(after[i]) : after[i];
    }
    double (*restore)(double) = is_log ? exp : fabs;
    row->baseline = restore(sums[ARM_BASELINE] / (double)row->rounds);
    row->candidate = restore(sums[ARM_CANDIDATE] / (double)row->rounds);
    for (size_t i = 0; i < table->rounds; i++)
        series->changes[i] = is_log ? log(after[i] / before[i])
                                    : (after[i] - before[i]) / (is_rate ? 1 : row->baseline);
    struct mean mean = mean_of_known(table, series->changes);
    double reach = mean.count >= ROUNDS_MIN ? mean_reach(mean, INTERVAL_ALPHA) : NAN;
    row->change = is_log ? expm1(mean.value) : mean.value;
    row->low = is_log ? expm1(mean.value - reach) : estimate_floor(row->metric, mean.value - reach);
    row->high = is_log ? expm1(mean.value + reach) : mean.value + reach;
}

typedef double shift_reader(const struct series *series, size_t round);

static double shift_relative(const struct series *series, size_t round)
{
    return series->changes[round];
}

static double shift_absolute(const struct series *series, size_t round)
{
    return series->values[ARM_CANDIDATE][round] - series->values[ARM_BASELINE][round];
}

/* The median, so that one row that moved far does not make the others look as if they had. */
static double rest_shift(const struct table *table, size_t row, size_t round, shift_reader *read)
{
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++)
        if (i != row && isfinite(read(&table->series[i], round)))
            table->by_row[count++] = read(&table->series[i], round);
    return median_sort(table->by_row, count);
}

/* The mean over rounds of `own` times the row's shift plus `rest` times that of the others. */
static struct mean shifts_combine(const struct table *table, size_t row, shift_reader *read,
                                  double own, double rest)
{
    for (size_t i = 0; i < table->rounds; i++)
        table->by_round[i] =
            own * read(&table->series[row], i) + rest * rest_shift(table, row, i, read);
    return mean_of_known(table, table->by_round);
}

static bool mean_is_positive(struct mean mean, double alpha)
{
    return mean.count >= ROUNDS_MIN && mean.value > mean_reach(mean, alpha);
}

static bool row_stands_out(const struct breakdown_row *row, const struct table *table, size_t index)
{
    double notable = row->metric == METRIC_ERROR_RATE ? NOTABLE_ERROR_RATE : NOTABLE_CHANGE;
    if (!(row->low > 0 || row->high < 0) || fabs(row->change) < notable)
        return false;
    double sign = copysign(1, row->change);
    double alpha = DIMENSION_ALPHA / 2 / (double)table->count;
    struct mean excess = shifts_combine(table, index, shift_relative, sign, -sign);
    if (!mean_is_positive(excess, alpha) || excess.value < notable)
        return false;
    /* A shared queue adds the same wait to every row, which is a larger share of a quick one. */
    bool has_rest_moved =
        mean_is_positive(shifts_combine(table, index, shift_relative, 0, sign), INTERVAL_ALPHA);
    return !has_rest_moved ||
           mean_is_positive(shifts_combine(table, index, shift_absolute, sign, -sign), alpha);
}

void contrast_judge(struct breakdown_row *rows, const struct series *series, size_t count,
                    size_t rounds)
{
    double *scratch = memory_allocate(rounds + count + 1, sizeof *scratch);
    struct table table = {series, count, rounds, scratch, scratch + rounds};
    for (size_t i = 0; i < count; i++)
        row_estimate(&rows[i], &series[i], &table);
    for (size_t i = 0; i < count; i++)
        rows[i].stands_out = row_stands_out(&rows[i], &table, i);
    free(scratch);
}

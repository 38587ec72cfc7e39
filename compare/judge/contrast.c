#include "compare/judge/contrast.h"

#include <math.h>

#include "compare/judge/estimate.h"
#include "compare/judge/look.h"
#include "compare/judge/student.h"

#define INTERVAL_ALPHA 0.025 /* at each end */
#define CHANCE_ALPHA 0.01    /* that any row stands out by chance */
#define NOTABLE_CHANGE 0.05
#define NOTABLE_ERROR_RATE 0.001

struct table {
    const struct series *series;
    size_t count, rounds;
    enum metric metric;
    double *changes;           /* relative, for each row and round */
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

static void row_estimate(struct contrast *row, const struct table *table, size_t index)
{
    const struct series *series = &table->series[index];
    double *changes = &table->changes[index * table->rounds];
    const double *before = series->values[ARM_BASELINE];
    const double *after = series->values[ARM_CANDIDATE];
    bool is_rate = table->metric == METRIC_ERROR_RATE;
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
        changes[i] = is_log ? log(after[i] / before[i])
                            : (after[i] - before[i]) / (is_rate ? 1 : row->baseline);
    struct mean mean = mean_of_known(table, changes);
    double reach = mean.count >= ROUNDS_MIN ? mean_reach(mean, INTERVAL_ALPHA) : NAN;
    row->change = is_log ? expm1(mean.value) : mean.value;
    row->low =
        is_log ? expm1(mean.value - reach) : estimate_floor(table->metric, mean.value - reach);
    row->high = is_log ? expm1(mean.value + reach) : mean.value + reach;
}

typedef double change_reader(const struct table *table, size_t row, size_t round);

static double change_relative(const struct table *table, size_t row, size_t round)
{
    return table->changes[row * table->rounds + round];
}

static double change_absolute(const struct table *table, size_t row, size_t round)
{
    const struct series *series = &table->series[row];
    return series->values[ARM_CANDIDATE][round] - series->values[ARM_BASELINE][round];
}

/* The median, so that one row that moved far does not make the others look as if they had. */
static double others_change(const struct table *table, size_t row, size_t round,
                            change_reader *read)
{
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++)
        if (i != row && isfinite(read(table, i, round)))
            table->by_row[count++] = read(table, i, round);
    return median_sort(table->by_row, count);
}

/* The mean over rounds of `own` times the row's change plus `others` times that of the others. */
static struct mean changes_combine(const struct table *table, size_t row, change_reader *read,
                                   double own, double others)
{
    for (size_t i = 0; i < table->rounds; i++)
        table->by_round[i] =
            own * read(table, row, i) + others * others_change(table, row, i, read);
    return mean_of_known(table, table->by_round);
}

static bool mean_is_positive(struct mean mean, double alpha)
{
    return mean.count >= ROUNDS_MIN && mean.value > mean_reach(mean, alpha);
}

static bool row_stands_out(const struct contrast *row, const struct table *table, size_t index)
{
    double notable = table->metric == METRIC_ERROR_RATE ? NOTABLE_ERROR_RATE : NOTABLE_CHANGE;
    if (!(row->low > 0 || row->high < 0) || fabs(row->change) < notable)
        return false;
    double sign = copysign(1, row->change);
    double alpha = CHANCE_ALPHA / 2 / (double)table->count;
    struct mean excess = changes_combine(table, index, change_relative, sign, -sign);
    if (!mean_is_positive(excess, alpha) || excess.value < notable)
        return false;
    /* A shared queue adds the same wait to every row, which is a larger share of a quick one. */
    bool have_others_moved =
        mean_is_positive(changes_combine(table, index, change_relative, 0, sign), INTERVAL_ALPHA);
    return !have_others_moved ||
           mean_is_positive(changes_combine(table, index, change_absolute, sign, -sign), alpha);
}

struct contrast *contrasts_make(const struct series *series, size_t count, size_t rounds,
                                enum metric metric, struct arena *arena)
{
    struct table table = {.series = series,
                          .count = count,
                          .rounds = rounds,
                          .metric = metric,
                          .changes = arena_allocate(arena, count * rounds, sizeof(double)),
                          .by_round = arena_allocate(arena, rounds, sizeof(double)),
                          .by_row = arena_allocate(arena, count, sizeof(double))};
    struct contrast *rows = arena_allocate(arena, count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        row_estimate(&rows[i], &table, i);
    for (size_t i = 0; i < count; i++)
        rows[i].stands_out = row_stands_out(&rows[i], &table, i);
    return rows;
}

#include "compare/judge/student.h"

#include <math.h>
#include <stdlib.h>

enum {
    FRACTION_TERMS_MAX = 2000,
    NEWTON_STEPS_MAX = 200,
    KNOWN_MAX = 1024
};

static double away_from_zero(double value)
{
    return fabs(value) < 1e-300 ? 1e-300 : value;
}

/* The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method. */
static double beta_fraction(double a, double b, double x)
{
    double value = 1;
    double upper = 1;
    double lower = 0;
    for (int term = 1; term < FRACTION_TERMS_MAX; term++) {
        double m = floor(term / 2.0);
        double top = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
        double part = top * x / ((a + term - 1) * (a + term));
        lower = 1 / away_from_zero(1 + part * lower);
        upper = away_from_zero(1 + part / upper);
        value *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-15)
            break;
    }
    return 1 / value;
}

/* t times the density at t. lgamma() would write a global. */
static double student_scaled_density(double t, double freedom)
{
    int sign;
    double log_beta =
        lgamma_r(freedom / 2, &sign) + lgamma_r(0.5, &sign) - lgamma_r((freedom + 1) / 2, &sign);
    double ratio = t * t / freedom;
    return sqrt(ratio / (1 + ratio)) * exp(-freedom / 2 * log1p(ratio) - log_beta);
}

static double student_tail(double t, double freedom)
{
    double a = freedom / 2;
    double x = freedom / (freedom + t * t);
    double front = student_scaled_density(t, freedom);
    if (x < (a + 1) / (a + 2.5))
        return front * beta_fraction(a, 0.5, x) / freedom;
    return 0.5 - front * beta_fraction(0.5, a, t * t / (freedom + t * t));
}

/* Newton's method on log(tail) over log(t). That curve is concave, so it converges from the right
 * of the root, and the first step from the left lands there. */
static double student_solve(double alpha, double freedom)
{
    double t = sqrt(-2 * log(alpha));
    for (int i = 0; i < NEWTON_STEPS_MAX; i++) {
        double tail = student_tail(t, freedom);
        double step = log(tail / alpha) * tail / student_scaled_density(t, freedom);
        t *= exp(step);
        if (fabs(step) < 1e-11)
            break;
    }
    return t;
}

/* A look asks for the same few values again and again. */
double student_critical(double alpha, double freedom)
{
    static _Thread_local struct {
        double alpha, freedom, t;
    } known[KNOWN_MAX];
    if (alpha >= 0.5)
        return 0;
    size_t slot = (size_t)llround(freedom * 16 - log2(alpha) * 1009) % KNOWN_MAX;
    if (known[slot].alpha != alpha || known[slot].freedom != freedom) {
        known[slot].alpha = alpha;
        known[slot].freedom = freedom;
        known[slot].t = student_solve(alpha, freedom);
    }
    return known[slot].t;
}

struct mean mean_of(const double *values, size_t count)
{
    struct mean mean = {NAN, NAN, count};
    double n = (double)count;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    if (count > 0)
        mean.value = sum / n;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean.value) * (values[i] - mean.value);
    if (count > 1)
        mean.error = sqrt(squares / (n - 1) / n);
    return mean;
}

double mean_reach(struct mean mean, double alpha)
{
    return mean.count < 2 ? NAN : student_critical(alpha, (double)mean.count - 1) * mean.error;
}

double skewness_of(const double *values, size_t count)
{
    struct mean mean = mean_of(values, count);
    if (count < 3 || !(mean.error > 0))
        return 0;
    double n = (double)count;
    double deviation = mean.error * sqrt(n);
    double cubes = 0;
    for (size_t i = 0; i < count; i++)
        cubes += pow((values[i] - mean.value) / deviation, 3);
    return cubes * n / (n - 1) / (n - 2);
}

/* The first term of the Cornish-Fisher expansion of a t statistic. */
double mean_skew_reach(struct mean mean, double skewness, double alpha)
{
    double t = student_critical(alpha, (double)mean.count - 1);
    return skewness * (2 * t * t + 1) / (6 * sqrt((double)mean.count)) * mean.error;
}

static int double_order(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double median_sort(double *values, size_t count)
{
    qsort(values, count, sizeof *values, double_order);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}

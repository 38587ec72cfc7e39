/* Student's t distribution, the interval of a mean, and the median. */
#pragma once

#include <stddef.h>

/* The t that is exceeded with probability `alpha`, which lies in (0, 0.5]. */
double student_critical(double alpha, double freedom);

struct mean {
    double value; /* NaN for no values */
    double error; /* s / sqrt(n); NaN for fewer than two */
    size_t count;
};

struct mean mean_of(const double *values, size_t count);

/* How far a one-sided bound at `alpha` lies from the mean. NaN for fewer than two values. */
double mean_reach(struct mean mean, double alpha);

/* The sample skewness: positive when the long tail is on the high side. 0 if it is not defined. */
double skewness_of(const double *values, size_t count);

/* What a skewness adds to mean_reach() on the side of its long tail. */
double mean_skew_reach(struct mean mean, double skewness, double alpha);

/* Sorts the values and returns their median; NaN for none. */
double median_sort(double *values, size_t count);

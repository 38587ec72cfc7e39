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

/* Sorts the values and returns their median; NaN for none. */
double median_sort(double *values, size_t count);

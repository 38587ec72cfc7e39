/* The interval around an estimate, and what it says against a margin. */
#pragma once

#include "compare/judge/estimate.h"

/* One-sided chances of error, for the end that can show a regression and the end that can pass. */
struct alphas {
    double regression, pass;
};

/* Sets the figures, change, interval, verdict and rounds of `judged`. */
void interval_judge(const struct estimate *estimate, enum metric metric, double margin,
                    struct alphas alphas, struct metric_judgement *judged);

/* The interval around an estimate, and what it says against a margin. */
#pragma once

#include "compare/judge/estimate.h"

/* One-sided chances of error, for the end that can show a regression and the end that can pass. */
struct alphas {
    double regression, pass;
    double weight; /* what part they are of a lone look's; 0 saves working out `rounds_needed` */
    enum method method;
};

/* Sets the figures, change, interval, verdict and rounds of `judged`. */
void interval_judge(const struct estimate *estimate, double margin, struct alphas alphas,
                    struct metric_judgement *judged);

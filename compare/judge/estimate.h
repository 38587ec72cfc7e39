/* A metric's change between the arms, from paired rounds. */
#pragma once

#include "compare/judge/evidence.h"
#include "compare/judge/judgement.h"
#include "compare/judge/student.h"

struct estimate {
    struct metric_arm arms[ARMS_MAX];
    struct mean mean; /* of the rounds' differences; its value is NaN if there is no estimate */
    const double *differences; /* `mean.count` of them; NULL if the runs are unpaired */
    double resolution;         /* neither end of the interval is nearer than this */
    double scale;              /* the baseline's figure, which a change is a fraction of */
    double requests;           /* of the smaller arm, for an error rate; otherwise 0 */
    bool is_log;               /* the differences are logarithms of ratios */
    bool has_errors;
    bool has_lost_rounds; /* a round gave a figure for the baseline, and none for the candidate */
    bool is_unpaired;
    double drift; /* widens both ends; NaN if unpaired and nothing allows for it */
};

/* Any metric. With one arm, only `arms[0]` and the mean's count are filled in. */
struct estimate estimate_metric(const struct evidence *evidence, enum metric metric);

/* The difference in error rate in one phase, or for PHASE_COUNT in all together. */
struct estimate estimate_errors(const struct evidence *evidence, enum phase phase);

/* One arm's figures over its rounds; with `is_log`, its value is the geometric mean. */
struct metric_arm estimate_describe(const struct evidence *evidence, double *values, size_t count,
                                    bool is_log);

/* What a change in a metric is a fraction of. */
double estimate_scale(enum metric metric, double baseline);

/* `change`, or -1 if it is lower and the metric cannot be negative: an interval that is not made
 * from logarithms may reach further down than the figure can. */
double estimate_floor(enum metric metric, double change);

/* One-sided chances of error, for the end that can show a regression and the end that can pass. */
struct alphas {
    double regression, pass;
};

/* Sets the figures, change, interval, verdict and rounds of `judged`. */
void estimate_judge(const struct estimate *estimate, enum metric metric, double margin,
                    struct alphas alphas, struct metric_judgement *judged);

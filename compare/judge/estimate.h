/* What the rounds say of a metric's change, before it is judged. */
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

/* One arm's figures over its rounds; with `is_log`, its value is the geometric mean. */
struct metric_arm estimate_describe(const struct evidence *evidence, const double *values,
                                    size_t count, bool is_log);

/* What a change in a metric is a fraction of. */
double estimate_scale(enum metric metric, double baseline);

/* `change`, or -1 if it is lower and the metric cannot be negative: an interval that is not made
 * from logarithms may reach further down than the figure can. */
double estimate_floor(enum metric metric, double change);

/* Rows of paired figures, and which of them changed by more than the others. */
#pragma once

#include "compare/judge/breakdown.h"

/* For each arm, a figure per round; NaN where there is none. */
struct series {
    double *values[ARMS_MAX];
    double *changes; /* room for one per round, which contrast_judge() fills */
};

/* Fills in the figures of the `count` rows of one dimension, whose metrics are set. */
void contrast_judge(struct breakdown_row *rows, const struct series *series, size_t count,
                    size_t rounds);

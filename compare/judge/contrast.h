/* Rows of paired figures, and which of them changed by more than the others. */
#pragma once

#include "scenarios/scenario.h"

/* One row: for each arm, a figure per round; NaN where there is none. */
struct series {
    double *values[ARMS_MAX];
};

struct contrast {
    double baseline, candidate; /* means over the rounds in which both have a figure */
    double change, low, high;   /* as a metric's; the paired 95% interval is NaN below 3 rounds */
    size_t rounds;
    /* It changed, and by more than the other rows, allowing for their number. */
    bool stands_out;
};

/* Returns a contrast for each of the `count` rows, whose figures are those of `metric`. */
struct contrast *contrasts_make(const struct series *series, size_t count, size_t rounds,
                                enum metric metric, struct arena *arena);

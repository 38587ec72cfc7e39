/* When a comparison is judged, and how much of its 5% chance of error each look may spend. */
#pragma once

#include "compare/result/result.h"

enum {
    ROUNDS_MIN = 3 /* fewer give no verdict */
};

struct look {
    double weight;
    bool is_due;   /* the plan looks here */
    bool is_last;  /* no round will follow */
    bool may_pass; /* it is not too early */
};

/* The look after this many credited rounds. */
struct look look_after(const struct result_case *result_case, size_t rounds);

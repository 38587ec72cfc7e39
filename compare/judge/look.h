/* When a comparison is judged, and how much of its 5% chance of error each look may spend. */
#pragma once

#include "compare/judge/verdict.h"
#include "compare/result/result.h"

struct look {
    double weight;
    bool is_due;       /* the gates are judged here */
    bool is_milestone; /* and so are the rules that have no interval to allow for many looks */
    bool is_last;      /* no round will follow */
    bool may_pass;     /* it is not too early */
    bool is_early;     /* but a pass needs gates that hold with half of their margins */
    bool is_cheap;     /* so a regression may wait for the other gates to be decided */
};

/* The look after this many credited rounds. */
struct look look_after(const struct result_case *result_case, size_t rounds);

/* Which functions changed, by the CPU time in their own code for each request. */
#pragma once

#include "compare/judge/judgement.h"
#include "scenarios/base/units.h"

struct function_change {
    const char *name;
    double cost_ns[ARMS_MAX];
    double change_ns, low_ns, high_ns; /* the intervals of all functions hold together in 95% */
    bool stands_out;
};

struct function_changes {
    struct function_change *items; /* the largest increase first */
    size_t count;
    size_t tested; /* those that are large enough to stand out */
    double total_ns[ARMS_MAX];
    struct finding *findings; /* what the profile lacks, and how to get it */
    size_t finding_count;
};

struct function_changes functions_compare(const struct profile *profile, struct arena *arena);

/* The first that stands out as dearer, or NULL. */
const struct function_change *functions_dearest(const struct function_changes *changes);

/* "parse_header, +3.10 us per request (+2.80 us to +3.40 us)"; NULL if none stands out as dearer.
 */
const char *functions_name_dearest(const struct function_changes *changes, struct arena *arena);

/* "+3.10 us" */
struct quantity function_figure(double change_ns);

/* What shows only as servers grow older: a leak, stalls that keep coming, and a change that is not
 * the same at every age. None of it has a gate, but a report must name it. */
#pragma once

#include "compare/judge/evidence.h"

/* Of the candidate, against the baseline. What was not seen is zeroed. */
struct aging {
    struct age_change young; /* from the pilot, or from a soak's first and last rounds */
    double leak_bytes;       /* kept for each request, beyond what the baseline keeps */
    uint64_t stall_ns;       /* `stalls` phases each had a reply that took this long */
    size_t stalls;
    const char *unseen; /* what a soak could not look for, and why; or NULL */
};

struct aging aging_find(const struct evidence *evidence);

/* Adds a clause for each thing that a headline must not leave out, after a comma if `out` has text.
 * False if there is none. */
bool aging_describe(const struct aging *aging, const struct plan *plan, struct text *out);

/* "throughput -52.0% in the first 2.10 s under load, and +0.3% later" */
void aging_describe_change(const struct aging *aging, struct text *out);

#include "compare/result/streak.h"

static uint64_t shorter(uint64_t a_ns, uint64_t b_ns)
{
    return a_ns < b_ns ? a_ns : b_ns;
}

void streaks_append(struct streaks *into, const struct streaks *later)
{
    if (later->longest_ns > into->longest_ns) {
        into->longest_ns = later->longest_ns;
        into->longest_failures = later->longest_failures;
    }
    into->total_ns += later->total_ns;
    into->ongoing_ns = later->ongoing_ns;
}

void streaks_intersect(struct streaks *into, const struct streaks *other)
{
    into->longest_ns = shorter(into->longest_ns, other->longest_ns);
    into->longest_failures =
        into->longest_ns ? into->longest_failures + other->longest_failures : 0;
    into->total_ns = shorter(into->total_ns, other->total_ns);
    into->ongoing_ns = shorter(into->ongoing_ns, other->ongoing_ns);
}

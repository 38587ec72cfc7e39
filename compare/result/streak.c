#include "compare/result/streak.h"

#define STALL_NS NS_PER_S
#define STALL_FACTOR 10

bool wait_is_stall(uint64_t wait_ns, uint64_t other_ns)
{
    return wait_ns >= STALL_NS && wait_ns / STALL_FACTOR >= other_ns;
}

void streaks_append(struct streaks *into, const struct streaks *later)
{
    if (later->longest_ns > into->longest_ns) {
        into->longest_ns = later->longest_ns;
        into->longest_failures = later->longest_failures;
    }
    into->total_ns += later->total_ns;
    into->ongoing_ns = later->ongoing_ns;
    into->longest_wait_ns = greatest(into->longest_wait_ns, later->longest_wait_ns);
    into->longest_silence_ns = greatest(into->longest_silence_ns, later->longest_silence_ns);
}

void streaks_intersect(struct streaks *into, const struct streaks *other)
{
    into->longest_ns = least(into->longest_ns, other->longest_ns);
    into->longest_failures =
        into->longest_ns ? into->longest_failures + other->longest_failures : 0;
    into->total_ns = least(into->total_ns, other->total_ns);
    into->ongoing_ns = least(into->ongoing_ns, other->ongoing_ns);
    into->longest_wait_ns = greatest(into->longest_wait_ns, other->longest_wait_ns);
    into->longest_silence_ns = least(into->longest_silence_ns, other->longest_silence_ns);
}

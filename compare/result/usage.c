#include "compare/result/usage.h"

#include <math.h>

#include "scenarios/base/memory.h"

#define COUNTER_ROW(name, ...) {offsetof(struct usage, name), __VA_ARGS__},
static const struct counter COUNTERS[] = {USAGE_COUNTERS(COUNTER_ROW)};

const struct counter *usage_counter(size_t index)
{
    return index < COUNT_OF(COUNTERS) ? &COUNTERS[index] : NULL;
}

double usage_get(const struct usage *usage, const struct counter *counter)
{
    return *(const double *)((const char *)usage + counter->offset);
}

static void usage_set(struct usage *usage, const struct counter *counter, double value)
{
    *(double *)((char *)usage + counter->offset) = value;
}

struct usage usage_unknown(void)
{
    struct usage usage = {.resolution_ns = NAN, .exit_marker = NAN};
    for (size_t i = 0; i < COUNT_OF(COUNTERS); i++)
        usage_set(&usage, &COUNTERS[i], NAN);
    return usage;
}

static double counter_difference(enum counter_kind kind, double before, double after)
{
    if (kind == COUNTER_PEAK)
        return after;
    /* A total that fell was restarted, or lost some of what it had counted. */
    return kind == COUNTER_TOTAL && after < before ? NAN : after - before;
}

static double resolution_between(const struct usage *before, const struct usage *after)
{
    /* A meter without a marker learns its resolution as it goes, so the later one is better. */
    if (isnan(after->exit_marker))
        return after->resolution_ns;
    if (before->exit_marker == after->exit_marker)
        return fmin(after->resolution_ns, USAGE_RESOLUTION_MIN_NS);
    return fmax(before->resolution_ns, after->resolution_ns);
}

struct usage usage_difference(const struct usage *before, const struct usage *after)
{
    struct usage spent = {.resolution_ns = resolution_between(before, after)};
    for (const struct counter *row = COUNTERS; row < COUNTERS + COUNT_OF(COUNTERS); row++)
        usage_set(&spent, row,
                  counter_difference(row->kind, usage_get(before, row), usage_get(after, row)));
    spent.memory_end_bytes = after->memory_bytes;
    /* User and system time come in ticks, so they only say how to share out the exact total. */
    double ticked_ns = spent.user_ns + spent.system_ns;
    spent.user_ns = round(spent.cpu_ns * (ticked_ns > 0 ? spent.user_ns / ticked_ns : NAN));
    spent.system_ns = spent.cpu_ns - spent.user_ns;
    return spent;
}

void usage_add(struct usage *into, const struct usage *from)
{
    for (const struct counter *row = COUNTERS; row < COUNTERS + COUNT_OF(COUNTERS); row++) {
        double a = usage_get(into, row), b = usage_get(from, row);
        usage_set(into, row, row->kind == COUNTER_PEAK ? fmax(a, b) : a + b);
    }
    into->resolution_ns += from->resolution_ns;
}

/* Arithmetic on times and counts that cannot wrap around. */
#pragma once

#include <stdint.h>

#define NEVER UINT64_MAX

static inline uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t greatest(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* `to - from`, or 0 if `to` comes first. */
static inline uint64_t elapsed(uint64_t from, uint64_t to)
{
    return to > from ? to - from : 0;
}

/* `time + span`, where either may be NEVER. */
static inline uint64_t time_after(uint64_t time, uint64_t span)
{
    return span > NEVER - time ? NEVER : time + span;
}

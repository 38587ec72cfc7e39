/* The one monotonic clock, and arithmetic on its readings. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "scenarios/base/units.h"

#define NEVER UINT64_MAX

static inline uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

static inline uint64_t clock_now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

static inline struct timespec clock_timespec(uint64_t time_ns)
{
    return (struct timespec){(time_t)(time_ns / NS_PER_S), (long)(time_ns % NS_PER_S)};
}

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

/* `load.stages`: an open loop whose rate changes as it goes, on the same connections. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    RAMP_STAGES_MAX = 32,
    RAMP_NAME_SIZE = 48
};

/* The rate moves evenly from the first to the second; either may be 0. */
struct ramp_stage {
    char name[RAMP_NAME_SIZE]; /* never empty */
    uint64_t duration_ns;
    double from_rate, to_rate;
};

/* It holds no pointers. With no stages, the rate is constant. */
struct ramp {
    struct ramp_stage stages[RAMP_STAGES_MAX];
    size_t count;
};

uint64_t ramp_duration_ns(const struct ramp *ramp);

struct ramp_point {
    uint32_t stage;
    double rate;
    double requests; /* due until then */
};

/* The ramp must have a stage. Past its end, it stays at its end. */
struct ramp_point ramp_at(const struct ramp *ramp, uint64_t time_ns);

/* When this many requests have been due; the ramp's duration if they never are. */
uint64_t ramp_time_ns(const struct ramp *ramp, double requests);

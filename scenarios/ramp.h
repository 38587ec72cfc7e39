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

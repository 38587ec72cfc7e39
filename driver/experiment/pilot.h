/* The round before the first, which finds out what the scenario leaves open. */
#pragma once

#include "driver/experiment/planner.h"
#include "driver/experiment/testbed.h"

struct pilot_outcome {
    bool goes_on; /* rounds may follow */
    struct pilot_extras extras;
    const struct round *round; /* to keep, if something failed or stalled in it; otherwise NULL */
};

/* What it sees of each arm goes into the testbed's plan. */
struct pilot_outcome pilot_run(struct testbed *testbed);

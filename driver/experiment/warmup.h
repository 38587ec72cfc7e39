/* The pilot's warm-up, which also finds out how long the rounds' has to be. */
#pragma once

#include "driver/experiment/pilot_load.h"

/* Loads the arms for the warm-up that was asked for, or else until they are steady. That sets each
 * one's `warmup_ns` in the plan. */
MUST_CHECK bool warmup_run(struct pilot_load *load);

/* A slow spell of the machine looks like a warm-up, and would lengthen every round. So this starts
 * each arm that seemed to need one afresh, times it against the other, which is still warm, and
 * keeps the shorter time. The arms' latencies must be in the plan. */
MUST_CHECK bool warmup_confirm(struct testbed *testbed, const struct arm_group *group);

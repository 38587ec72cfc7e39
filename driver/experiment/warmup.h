/* The pilot's warm-up, which also finds out how long the rounds' has to be. */
#pragma once

#include "driver/experiment/pilot_load.h"
#include "driver/experiment/planner.h"

/* Loads the arms for the warm-up that was asked for, or else until they are steady. That sets each
 * one's `warmup_ns` and the `age_change` in the plan. Either way `extras` gets their noise. */
MUST_CHECK bool warmup_run(struct pilot_load *load, struct pilot_extras *extras);

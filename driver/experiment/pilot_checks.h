/* What the pilot finds out about servers that are up. */
#pragma once

#include "driver/experiment/planner.h"
#include "driver/experiment/testbed.h"

/* Warms the group up, then measures its speed, its CPU use at rest, whether it is faster after a
 * rest, and its meters' steps. The findings go into the testbed's plan and `extras`. */
MUST_CHECK bool pilot_check_group(struct testbed *testbed, const struct arm_group *group,
                                  struct pilot_extras *extras);

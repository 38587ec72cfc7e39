/* The scenario's commands around rounds and phases. */
#pragma once

#include "driver/experiment/testbed.h"

/* Runs a hook, if the scenario has it, for each arm of the group. `phase` is PHASE_COUNT for a
 * round's hooks. False when the round cannot go on. The `after` hooks clean up, so they run for
 * every arm whatever has gone wrong; after a stop they get a few seconds. */
MUST_CHECK bool hooks_run(struct testbed *testbed, const struct arm_group *group, enum hook hook,
                          enum phase phase);

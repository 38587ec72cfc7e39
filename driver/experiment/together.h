/* A round's warm-up of both arms at once. */
#pragma once

#include "driver/experiment/testbed.h"

/* Sends the plan's `warmup_requests`. Both arms must have a closed loop without end prepared. */
MUST_CHECK bool together_warm_up(struct testbed *testbed);

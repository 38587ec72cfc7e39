/* One round: start the servers, warm up, measure each phase, stop them. */
#pragma once

#include "driver/experiment/testbed.h"

/* Fills in `round`, the next in turn. False if it is not complete, and no other may follow. */
bool round_run(struct testbed *testbed, struct round *round);

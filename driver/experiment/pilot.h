/* A trial round that is not evidence. It finds what the scenario leaves open (warm-up, rate, slice
 * and phase length), and whether slicing would misread these servers. */
#pragma once

#include "driver/experiment/planner.h"
#include "driver/experiment/testbed.h"

/* Fills in the plan's `pilot` and what follows from it. False if it could not finish; if that was
 * a server's doing, its round is left in the record to show how. */
bool pilot_run(struct testbed *testbed, struct pilot_extras *extras);

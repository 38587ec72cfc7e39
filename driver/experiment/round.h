/* One round: fresh servers, a warm-up, and each phase. It is one observation of every metric. */
#pragma once

#include "driver/experiment/testbed.h"

/* Adds a round to the record, and runs it. False if it was not completed. */
bool round_run(struct testbed *testbed);

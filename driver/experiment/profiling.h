/* The rounds of a profile. They come after the verdict's, since sampling changes what a server
 * costs, and nothing that happens in them bears on it. */
#pragma once

#include "driver/experiment/testbed.h"

/* Fills in the record's profile, and stops the servers. The testbed's plan and ending stay. */
void profiling_run(struct testbed *testbed, struct result_case *record);

/* Measures one case on any testbed: a pilot, then rounds until the judge has seen enough. */
#pragma once

#include "driver/experiment/builds.h"
#include "driver/experiment/testbed.h"

/* Adds a case to `result` that says what is to be measured, and has no rounds yet. */
struct result_case *measure_add_case(struct result *result, const struct scenario *scenario,
                                     const struct plan *plan);

/* Fills in the last case of `result`, and stops the servers. Whatever goes wrong is recorded. */
void measure_case(struct testbed *testbed, const struct builds *builds, struct result *result);

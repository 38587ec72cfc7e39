/* Measures a scenario against simulated servers, with the pilot, rounds and judge of a real case.
 * It takes milliseconds, and the same simulation always gives the same result. */
#pragma once

#include "driver/simulation/machine.h"

/* Makes a result with one case; free it with result_free(). Returns the machine as it ended. */
struct simulated_machine simulation_run(const struct simulation *simulation,
                                        const struct scenario *scenario, struct result *result);

/* The engine that loads simulated servers, in virtual time. It paces and records each request with
 * the same code as the real engine, as one worker. */
#pragma once

#include "driver/engine/engine.h"
#include "driver/simulation/machine.h"

struct engine *simulated_engine_create(const struct engine_spec *spec,
                                       struct simulated_machine *machine);

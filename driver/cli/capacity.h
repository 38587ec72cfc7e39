/* What `capacity` does in place of running each scenario as one case. */
#pragma once

#include "driver/experiment/experiment.h"
#include "scenarios/invocation.h"

/* The cases that its result needs room for. */
size_t capacity_room(const struct invocation *invocation);

/* Fills `result` with the trials of every scenario's search. */
void capacity_measure(const struct invocation *invocation, const struct builds *builds,
                      struct result *result, int stop_descriptor);

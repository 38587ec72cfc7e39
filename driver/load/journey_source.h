/* Requests that are the steps of users, each with captured values and cookies of its own. */
#pragma once

#include "driver/load/lane_state.h"

/* `users` is how many a closed loop has. */
void journey_source_attach(struct lane *lane, uint32_t users);

/* Requests that depend on nothing but the schedule. */
#pragma once

#include "driver/load/lane_state.h"

void mix_source_attach(struct lane *lane);

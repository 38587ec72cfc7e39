/* Takes requests from the schedule. In an open loop, those that are due and still in it are the
 * backlog. */
#pragma once

#include "driver/load/lane_state.h"

/* Moves what is due to `waiting`, as far as there are unused requests. An open loop ends what is
 * already too late to send. */
void lane_take_due(struct lane *lane);

/* Fails all that is waiting or due, for an open loop with no way to its server. */
void lane_fail_all_unsent(struct lane *lane);

/* Takes no more requests. The backlog is counted as unsent. */
void lane_stop(struct lane *lane);

/* Cancels requests. One pass over all when the oldest is overdue, so that none needs a timer. */
#pragma once

#include "driver/load/lane_state.h"

/* Times out the requests and connections that are overdue, and sets `expiry_ns`. */
void lane_expire(struct lane *lane);

/* Ends every request that is waiting or under way, as interrupted. */
void lane_abandon(struct lane *lane);

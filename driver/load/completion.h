/* How a request ends: with a reply, with a failure, or back in a queue for another try. */
#pragma once

#include "driver/load/lane_state.h"

/* For the sessions of a lane's connections. */
exchange_callback lane_on_exchange_end;

/* Takes a request off its connection, and returns that. */
struct pooled_connection *lane_detach(struct live_request *request);

/* These record how a request that is in no queue has ended, and put it in `unused`. */
void lane_fail(struct lane *lane, struct live_request *request, enum error_class class,
               const char *cause);
/* The driver is at fault, so it counts as unsent. */
void lane_drop(struct lane *lane, struct live_request *request, enum driver_fault fault);
/* Its connection did not open, for the reason in the route's failure. */
void lane_fail_unsent(struct lane *lane, struct live_request *request);

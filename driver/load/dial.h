/* Starts a connection, and says whose fault it is when that fails. */
#pragma once

#include "driver/load/connection.h"

/* A non-blocking socket that is connecting, or -1 with `route->failure` filled in. */
int dial_start(struct route *route);

/* Whether the attempt has had no answer yet. */
bool dial_is_pending(int descriptor);

/* Whether the socket connected, once it is writable; if not, `route->failure` says why. */
bool dial_finish(struct route *route, int descriptor);

/* Fills in `route->failure` for an errno value that was met while connecting. */
void dial_explain(struct route *route, int code);

/* Raises the soft limit on descriptors so that this many sockets fit, or says why it cannot. */
MUST_CHECK bool dial_reserve(uint64_t sockets, uint64_t spares, struct error *error);

/* The host whose servers are processes of this machine, or are already running at a URL. */
#pragma once

#include "driver/engine/engine.h"
#include "driver/host/host.h"
#include "driver/server/pinning.h"

/* `spec` is that of the case's engine, and says how to ask for `ready.path`. Strings go into
 * `arena`. NULL if that request cannot be set up. */
struct server_host *local_host_create(const struct scenario *scenario,
                                      const struct pinning *pinning, const struct engine_spec *spec,
                                      struct arena *arena, struct error *error);

/* Gets one arm's server from a command or a URL to the point where it can take load, and down
 * again. These are operations of the local host: see host.h. */
#pragma once

#include "driver/host/local_state.h"

/* Chooses the port of its next start, unless it is up or has one. */
MUST_CHECK bool launch_choose_port(struct local_host *local, size_t index, struct error *error);

struct start_outcome launch_start(struct server_host *host, size_t index, uint32_t round,
                                  uint64_t deadline_ns);
bool launch_has_exited(struct server_host *host, size_t index, struct error *how);
bool launch_is_refused(struct server_host *host, size_t index);
struct stop_outcome launch_stop(struct server_host *host, size_t index, bool has_failed);

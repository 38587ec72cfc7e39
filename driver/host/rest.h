/* Waits for work that a server has put off, so that it is billed to the load that caused it. These
 * are the local host's comes_to_rest and read_at_rest: see host.h. */
#pragma once

#include "driver/host/local_state.h"

bool rest_is_reached(struct server_host *host, size_t arm, uint64_t deadline_ns);
struct usage rest_and_read(struct server_host *host, size_t arm, struct rest_terms terms);

/* Listening sockets, on loopback only. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "scenarios/base/error.h"

/* The kernel cuts this down to net.core.somaxconn. */
#define LISTENER_BACKLOG 65535

/* Opens `count` sockets on one port, among which the kernel spreads the clients. A `*port` of
 * zero is replaced with a free one. After a failure the program is expected to end. */
MUST_CHECK bool listeners_open(const char *host, uint16_t *port, int *fds, size_t count,
                               struct error *error);

/* Lets this process hold many connections. Call it before starting threads. */
void descriptors_reserve(void);

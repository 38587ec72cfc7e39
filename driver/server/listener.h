/* Which local processes listen on an address. */
#pragma once

#include <sys/socket.h>

#include "driver/server/process.h"

/* Adds to `holders` those of `candidates` that hold a socket which takes connections to `address`.
 * None do if the address is another machine's. Other users' processes show only to root. */
void listener_find(const struct sockaddr *address, const struct processes *candidates,
                   struct processes *holders);

/* Waits for work that a server has put off, so that it is billed to the load that caused it. */
#pragma once

#include "driver/experiment/testbed.h"

/* Wakes the arm's server, and waits until it has used next to no CPU for `quiet_ns` and none of its
 * threads is waiting for more. False if it has not come to rest by the limit. */
bool settle_await(struct testbed *testbed, size_t arm, uint64_t quiet_ns, uint64_t limit_ns);

/* The server's meter, read once it has come to rest. Call it before each measured phase, and again
 * after it. If the figures cannot be trusted their CPU time is NaN, and the arm's `cpu_missing`
 * says why. */
struct usage settle_and_read(struct testbed *testbed, size_t arm);

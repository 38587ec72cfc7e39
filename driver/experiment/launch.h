/* Gets one arm's server from a command or a URL to the point where it can take load. `index` is the
 * arm's. */
#pragma once

#include "driver/experiment/testbed.h"

/* The CPUs that a started server may use. */
struct cpus launch_cpus(const struct testbed *testbed);

/* Settles the port of its next start, unless it is up or that is settled. */
MUST_CHECK bool launch_choose_port(struct testbed *testbed, size_t index, struct error *error);

/* Starts it if it has a command, finds its address, and waits until it is ready. */
MUST_CHECK bool launch_bring_up(struct testbed *testbed, size_t index);

/* Whether each of its addresses turns a connection down. A full queue does not. */
bool launch_is_refused(const struct testbed *testbed, size_t index);

/* Opens its meter, unless it has one or cannot have one. */
void launch_meter(struct testbed *testbed, size_t index, const struct address *address);

/* The local process that serves, or 0. */
pid_t launch_find_serving(const struct testbed *testbed, size_t index);

/* If the arm has failed and another process holds the port that was chosen for it, that is its
 * excuse. The observer hears of the first `stop` command of each arm that fails. */
void launch_take_down(struct testbed *testbed, size_t index);

/* Which processes are the server. */
#pragma once

#include "driver/server/meter.h"
#include "driver/server/tree_meter.h"

/* The process that the arm's `pid` or `pid_command` names. */
MUST_CHECK bool discovery_find_named(const struct meter_subject *subject, struct process *process,
                                     struct error *why);

/* Call after some load. False if `members`, the tree of a named process, cannot be all that served
 * it at `address`. */
MUST_CHECK bool discovery_check_named(const struct processes *members,
                                      const struct sockaddr *address, struct error *why);

/* Gives `tree` its roots: the started tree, or else the local processes that listen. */
MUST_CHECK bool discovery_find_tree(const struct meter_subject *subject, struct tree_meter *tree,
                                    struct error *why);

/* The one of `members` whose executable serves `address` (which may be NULL), or 0. */
pid_t discovery_find_serving(const struct processes *members, const struct sockaddr *address);

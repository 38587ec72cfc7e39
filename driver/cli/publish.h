/* Sends a result to every output that was asked for. */
#pragma once

#include "compare/result/result.h"
#include "scenarios/invocation.h"

/* Complains of each output that cannot be written. */
MUST_CHECK bool publish_check(const struct invocation *invocation);

/* Takes the scenarios' secrets, and the names of this user, home and host, out of a new result,
 * and gives it its command line. */
void publish_redact(const struct invocation *invocation, struct result *result);

/* Writes every output, and returns the exit status. `stop_descriptor` is that of
 * signals_open_stop(), which this closes, or -1. */
int publish_result(const struct invocation *invocation, const struct result *result,
                   int stop_descriptor);

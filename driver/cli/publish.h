/* Sends a result to every output that was asked for. */
#pragma once

#include "compare/judge/assessment.h"
#include "scenarios/invocation.h"

/* Complains of each output that cannot be written. */
MUST_CHECK bool publish_check(const struct invocation *invocation);

/* Takes the scenarios' secrets, and the names of this user, home and host, out of a new result,
 * and gives it its command line. */
void publish_redact(const struct invocation *invocation, struct result *result);

/* Writes the files, or the streams. False, with a complaint, if one could not be written. */
MUST_CHECK bool publish_write(const struct invocation *invocation,
                              const struct assessment *assessment, bool streams);

/* The verdict's exit status, as far as --fail-on lets it fail. */
int publish_status(const struct invocation *invocation, const struct assessment *assessment);

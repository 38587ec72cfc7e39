/* What `report` and `diff` share. */
#pragma once

#include "compare/result/result.h"
#include "scenarios/invocation.h"

/* False, with a complaint that names the file, if it is no result that this release can read. */
MUST_CHECK bool stored_load(const struct invocation *invocation, struct result *result,
                            const char *path);

/* Gives a result the labels of the command line, and returns what command_line_make() does. Only
 * these are masked: the rest was when it was stored. */
const char *stored_annotate(const struct invocation *invocation, struct result *result);

/* Writes every output, and returns the exit status. */
int stored_publish(const struct invocation *invocation, const struct result *result);

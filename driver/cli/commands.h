/* What each command does. Each returns the exit status. */
#pragma once

#include "driver/cli/exit_status.h"
#include "scenarios/invocation.h"

/* These two serve any study that is named like the command: one that measures, such as `compare`,
 * and one that combines stored results, such as `diff`. `report` of one result needs none. */
int command_measure(const struct invocation *invocation);
int command_stored(const struct invocation *invocation);

int command_demo(const struct invocation *invocation);
int command_try(const struct invocation *invocation);
int command_check(const struct invocation *invocation);
int command_init(const struct invocation *invocation);
int command_import(const struct invocation *invocation);
int command_schema(const struct invocation *invocation);

/* What each command does. Each returns the exit status. */
#pragma once

#include "scenarios/invocation.h"

enum exit_status {
    EXIT_PASS = 0,
    EXIT_REGRESSION = 1,
    EXIT_USAGE = 2,
    EXIT_INCONCLUSIVE = 3,
    EXIT_INVALID = 4,
    EXIT_SIGNALLED = 128, /* plus the signal's number */
};

/* These two serve any study that is named like the command: one that measures, such as `compare`,
 * and one that combines stored results, such as `diff`. */
int command_measure(const struct invocation *invocation);
int command_combine(const struct invocation *invocation);

int command_report(const struct invocation *invocation);
int command_demo(const struct invocation *invocation);
int command_check(const struct invocation *invocation);
int command_init(const struct invocation *invocation);
int command_schema(const struct invocation *invocation);

/* Ties the scenarios of a command line to the code that they are to run. */
#pragma once

#include "scenarios/invocation.h"

/* Finds each arm's commit, and the range of a bisection. False, with a message, if a ref is bad. */
MUST_CHECK bool sources_resolve(struct invocation *invocation);

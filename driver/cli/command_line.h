/* The command that repeats a result, fit to be published and pasted into a shell. */
#pragma once

#include "compare/result/mask.h"
#include "compare/result/result.h"
#include "scenarios/invocation.h"

/* It leaves out the outputs, and adds the seed. For `report` it is only the flags that set rules,
 * each after a space, to go on the end of the stored command. The string lives in the result. */
const char *command_line_make(const struct invocation *invocation, const struct mask *mask,
                              struct result *result);

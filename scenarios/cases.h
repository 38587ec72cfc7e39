/* Turns a command's operands and flags into its cases. */
#pragma once

#include "scenarios/options/flags.h"

/* Whether an operand was meant as a URL, even a wrong one, and not as a file. */
bool operand_is_url(const char *operand);

/* Fills in the invocation's scenarios. The flags' operands no longer hold the command. */
void cases_read(struct invocation *invocation, const struct flags *flags,
                struct problems *problems);

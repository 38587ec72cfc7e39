/* Turns a command's operands and flags into its cases. */
#pragma once

#include "scenarios/reader/builder.h"

/* Whether an operand was meant as a URL, even a wrong one, and not as a file. */
bool operand_is_url(const char *operand);

/* Fills in the invocation's scenarios, each with a copy of `blank`, which has no scenario yet. */
void cases_read(struct builder blank);

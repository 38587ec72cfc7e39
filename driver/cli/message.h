/* Every error goes to standard error through these, which take the invocation's secrets out. */
#pragma once

#include "scenarios/invocation.h"

/* Writes lines that are printable already. The invocation may be one that was refused. */
void message_write(const struct invocation *invocation, const char *lines);

/* Writes "abload: " and the error, as plain text. */
void message_complain(const struct invocation *invocation, const struct error *error);

/* Errors, and warnings about the input, go through these, which take the secrets out. */
#pragma once

#include "scenarios/invocation.h"

/* Writes printable lines to standard error. The invocation may be one that was refused. */
void message_write(const struct invocation *invocation, const char *lines);

/* Writes "abload: " and the error, as plain text. */
void message_complain(const struct invocation *invocation, const struct error *error);

/* The text of --help, made from the option table. No line is wider than 100 columns. */
#pragma once

#include "scenarios/invocation.h"

/* The commands, and where to read more. */
void help_usage(struct text *out);

/* What a command does, in a phrase. */
const char *help_summary(enum command command);

/* For one command, or with COMMAND_COUNT for them all. */
void help_write(enum command command, struct text *out);

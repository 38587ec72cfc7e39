/* Asks git, which is the one program that knows every layout of a repository. */
#pragma once

#include "scenarios/scenario.h"

/* Runs a shell script in `folder`, which is NULL for the current one, with `first` and `second` in
 * $FIRST and $SECOND. Returns what it printed, without the last newline; or NULL. */
char *git_ask(const char *folder, const char *script, const char *first, const char *second,
              struct arena *arena, struct error *error);

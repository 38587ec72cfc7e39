/* Input that is accepted, but may not mean what its author thinks. */
#pragma once

#include "scenarios/input/problems.h"

/* Adds "source:line: warning: cause", made printable. Repeats are dropped. */
void warnings_add(struct text *warnings, struct place place, const char *format, ...)
    PRINTF_LIKE(3);

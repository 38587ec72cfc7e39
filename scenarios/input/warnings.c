#include "scenarios/input/warnings.h"

#include <stdarg.h>
#include <stdio.h>

void warnings_add(struct text *warnings, struct place place, const char *format, ...)
{
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    problems_add(&(struct problems){.lines = warnings}, place, "warning: %s", cause.message);
}

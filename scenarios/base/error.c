#include "scenarios/base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Noreturn void memory_exhausted(void)
{
    enum {
        EXIT_INVALID = 4
    };
    fputs("abload: out of memory\n", stderr);
    _Exit(EXIT_INVALID);
}

void error_set_list(struct error *error, const char *format, va_list arguments)
{
    char *whole = NULL;
    int length = vasprintf(&whole, format, arguments);
    if (length < 0)
        memory_exhausted();
    int half = (int)(sizeof error->message - sizeof "...") / 2;
    if ((size_t)length < sizeof error->message)
        memcpy(error->message, whole, (size_t)length + 1);
    else
        snprintf(error->message, sizeof error->message, "%.*s...%.*s", half, whole, half,
                 whole + length - half);
    free(whole);
}

bool error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set_list(error, format, arguments);
    va_end(arguments);
    return false;
}

bool error_prefix(struct error *error, const char *format, ...)
{
    struct error context;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&context, format, arguments);
    va_end(arguments);
    return error_set(error, "%s: %s", context.message, error->message);
}

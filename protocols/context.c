#include "protocols/context.h"

#include <stdarg.h>
#include <stdio.h>

const char *session_break(struct session *session, const char *format, ...)
{
    char *failure = session->context->failure;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure, SESSION_CAUSE_SIZE, format, arguments);
    va_end(arguments);
    session->state = SESSION_BROKEN;
    return failure;
}

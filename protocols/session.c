#include "protocols/session.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocols/prepared.h"

struct session_context *session_context_create(const struct protocol_ops *protocol,
                                               uint32_t streams, exchange_callback *on_end)
{
    struct session_context *context = malloc(sizeof *context);
    if (!context)
        return NULL;
    *context = (struct session_context){protocol, streams, .on_end = on_end};
    if (!protocol->create_shared || (context->shared = protocol->create_shared()))
        return context;
    free(context);
    return NULL;
}

void session_context_destroy(struct session_context *context)
{
    if (context && context->shared)
        context->protocol->destroy_shared(context->shared);
    free(context);
}

bool session_open(struct session *session, struct session_context *context, void *owner)
{
    *session = (struct session){.context = context, .owner = owner};
    return context->protocol->open(session);
}

void session_close(struct session *session)
{
    session->ops->close(session);
    session->state = SESSION_OVER;
}

bool session_submit(struct session *session, struct exchange *exchange)
{
    const struct message *message = exchange->message;
    *exchange = (struct exchange){.message = message, .body_matches = !message->expected.length};
    return session->ops->submit(session, exchange);
}

void session_abandon(struct session *session, struct exchange *exchange)
{
    session->ops->abandon(session, exchange);
}

void session_end(struct session *session, const char *cause)
{
    if (!session_is_finished(session))
        session->ops->end(session, cause);
}

struct span session_closing_output(const struct session *session)
{
    return session->ops->closing_output ? session->ops->closing_output(session) : (struct span){0};
}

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

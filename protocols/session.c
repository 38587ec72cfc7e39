/* Hands each call to the version that the connection speaks, and switches it on an Upgrade. */
#include "protocols/session.h"

#include <stdlib.h>

#include "protocols/h1.h"
#include "protocols/h2.h"

struct session_context *session_context_create(enum wire wire, uint32_t streams,
                                               exchange_callback *on_end)
{
    struct session_context *context =
        calloc(1, sizeof *context + (wire == WIRE_H1 ? 0 : SESSION_OUTPUT_MAX));
    if (!context)
        return NULL;
    context->wire = wire;
    context->streams = streams;
    context->on_end = on_end;
    h1_prepare(context);
    if (wire != WIRE_H1 && !h2_prepare(context)) {
        session_context_destroy(context);
        return NULL;
    }
    return context;
}

void session_context_destroy(struct session_context *context)
{
    if (!context)
        return;
    nghttp2_session_callbacks_del(context->h2_callbacks);
    nghttp2_option_del(context->h2_options);
    recycler_empty(&context->recycler);
    free(context);
}

size_t session_size(const struct session_context *context)
{
    _Static_assert(sizeof(struct h2) <= sizeof(struct h1), "an Upgrade reuses the memory");
    return context->wire == WIRE_H2 ? sizeof(struct h2) : sizeof(struct h1);
}

bool session_open(struct session *session, struct session_context *context, void *owner)
{
    *session = (struct session){.context = context, .owner = owner};
    if (context->wire == WIRE_H2)
        return h2_open((struct h2 *)session, NULL);
    h1_open((struct h1 *)session);
    return true;
}

void session_close(struct session *session)
{
    if (session->is_h2)
        h2_close((struct h2 *)session);
    else
        h1_abandon((struct h1 *)session);
    session->state = SESSION_OVER;
}

enum session_state session_state(const struct session *session)
{
    return session->state;
}

const char *session_failure(const struct session *session)
{
    return session->context->failure;
}

uint32_t session_room(const struct session *session)
{
    if (session->state != SESSION_OPEN)
        return 0;
    if (session->is_h2)
        return h2_room((const struct h2 *)session);
    return ((const struct h1 *)session)->exchange ? 0 : 1;
}

uint32_t session_streams(const struct session *session)
{
    if (session->is_h2)
        return ((const struct h2 *)session)->stream_limit;
    return session->context->wire == WIRE_H1 ? 1 : 0;
}

bool session_submit(struct session *session, struct exchange *exchange)
{
    exchange_begin(exchange);
    if (session->is_h2)
        return h2_submit((struct h2 *)session, exchange);
    h1_submit((struct h1 *)session, exchange);
    return true;
}

void session_abandon(struct session *session, struct exchange *exchange)
{
    if (session->is_h2)
        h2_abandon((struct h2 *)session, exchange);
    else
        h1_abandon((struct h1 *)session);
}

struct span session_output(struct session *session)
{
    if (session_is_finished(session))
        return (struct span){0};
    if (session->is_h2)
        return h2_output((struct h2 *)session);
    struct exchange *exchange = ((struct h1 *)session)->exchange;
    return exchange ? exchange_take_h1_output(exchange, SESSION_OUTPUT_MAX) : (struct span){0};
}

bool session_has_output(const struct session *session)
{
    if (session_is_finished(session))
        return false;
    if (session->is_h2)
        return h2_has_output((const struct h2 *)session);
    const struct exchange *exchange = ((const struct h1 *)session)->exchange;
    return exchange && exchange_has_h1_output(exchange);
}

struct span session_farewell(const struct session *session)
{
    return session->is_h2 ? h2_farewell((const struct h2 *)session) : (struct span){0};
}

static void session_upgrade(struct session *session, struct exchange *exchange)
{
    if (h2_open((struct h2 *)session, exchange))
        return;
    const char *cause = session_break(session, "abload ran out of memory");
    session->context->on_end(session->owner, exchange, EXCHANGE_RESET, cause);
}

void session_receive(struct session *session, struct span input)
{
    if (input.length == 0 || session_is_finished(session))
        return;
    if (!session->is_h2) {
        struct exchange *upgraded = h1_receive((struct h1 *)session, &input);
        if (!upgraded)
            return;
        session_upgrade(session, upgraded);
        if (input.length == 0 || session_is_finished(session))
            return;
    }
    h2_receive((struct h2 *)session, input);
}

uint64_t session_skippable(const struct session *session)
{
    return session->is_h2 ? 0 : h1_skippable((const struct h1 *)session);
}

void session_end(struct session *session, const char *cause)
{
    if (session_is_finished(session))
        return;
    if (session->is_h2)
        h2_end((struct h2 *)session, cause);
    else
        h1_end((struct h1 *)session, cause);
}

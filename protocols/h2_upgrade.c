#include "protocols/h2_upgrade.h"

#include "protocols/h1.h"
#include "protocols/h2.h"
#include "protocols/h2_streams.h"

union upgrading_session {
    struct h1 before;
    struct h2 after;
};

/* Any request may be a connection's first, so each is written both ways. */
static void upgrade_write_request(struct message_writer *writer)
{
    /* The last value is the SETTINGS payload of h2.c, in base64url. */
    h1_write_head(writer, "Connection: Upgrade, HTTP2-Settings\r\n"
                          "Upgrade: h2c\r\n"
                          "HTTP2-Settings: AAIAAAAAAAQ_____\r\n");
    h2_write_request(writer);
}

static void upgrade_on_accepted(struct session *session, struct exchange *exchange,
                                struct span input)
{
    if (h2_open_with(session, exchange))
        session_receive(session, input);
    else
        session->context->on_end(session->owner, exchange, EXCHANGE_RESET,
                                 session_break(session, CAUSE_NO_MEMORY));
}

static bool upgrade_open(struct session *session)
{
    h1_open(session);
    ((struct h1 *)session)->on_upgrade = upgrade_on_accepted;
    session->streams = 0; /* the server's SETTINGS will tell */
    return true;
}

const struct protocol_ops h2c_upgrade_protocol = {
    .name = "h2c-upgrade",
    H2_PROTOCOL_MEMBERS,
    .write_request = upgrade_write_request,
    .session_bytes = sizeof(union upgrading_session),
    .open = upgrade_open,
};

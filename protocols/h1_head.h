/* The status line and headers of an HTTP/1.1 reply.
 *
 * llhttp parses them, but for the lines of the headers in headers.h, which are read here and kept
 * from it. It refuses framing that RFC 9110 and 9112 let a client accept: a repeated length, an
 * empty item in a list of codings, both headers on a reply with no body. And to have it hand over
 * every header, only to pick out those few, would make a request a fifth dearer. */
#pragma once

#include <llhttp.h>

#include "protocols/headers.h"
#include "protocols/session.h"

enum head_state {
    HEAD_BEFORE_STATUS, /* line ends are skipped here */
    HEAD_IN_STATUS,
    HEAD_AFTER_STATUS, /* and spaces here */
    HEAD_AT_LINE, /* the start of one; `field` holds what has come of a name that may be ours */
    HEAD_IN_OTHER_LINE, /* one for llhttp */
    HEAD_IN_OWN_LINE,
    HEAD_AFTER_OWN_CR,
    HEAD_IN_LAST_LINE, /* the empty one, at whose end llhttp stops */
    HEAD_DONE,
};

struct h1_head {
    llhttp_t parser; /* first, so that its callback leads back here; it has status and version */
    enum head_state state;
    enum header_kind kind; /* of the header in `field`, which a folded line may still continue */
    bool keeps_alive;      /* as far as version and Connection say */
    bool has_transfer_coding, is_last_coding_chunked;
    struct field field;
};

void h1_head_begin(struct h1_head *head);

/* Takes bytes off `input`, up to the end of the head: the state is then HEAD_DONE. What a final
 * reply says is noted in the exchange. A fault breaks the session. */
void h1_head_read(struct h1_head *head, struct session *session, struct exchange *exchange,
                  struct span *input);

/* HTTP/1.1, one exchange at a time. The contracts are those of session.h. */
#pragma once

#include "protocols/chunks.h"
#include "protocols/context.h"
#include "protocols/fields.h"

struct h1 {
    struct session session;
    struct exchange *exchange;
    uint32_t head_bytes;   /* what came before the body, once that has begun */
    bool has_heard;        /* the server has sent something on this connection */
    bool is_in_data;       /* the parser's content_length counts down body bytes */
    bool runs_until_close; /* the body has no other end */
    bool is_reusable;      /* as far as the reply says */
    bool is_in_chunks;     /* the parser is done, and `chunks` reads on */
    bool has_transfer_coding, is_last_coding_chunked;
    struct chunks chunks;
    llhttp_t parser;
    struct field field; /* the header or trailer that is arriving */
};

void h1_prepare(struct session_context *context);

/* `h1->session` already has its context and owner. */
void h1_open(struct h1 *h1);
void h1_submit(struct h1 *h1, struct exchange *exchange);
void h1_abandon(struct h1 *h1);

/* NULL, or the exchange whose Upgrade the server accepted: `input` is then what follows the 101. */
struct exchange *h1_receive(struct h1 *h1, struct span *input);

uint64_t h1_skippable(const struct h1 *h1);
void h1_end(struct h1 *h1, const char *cause);

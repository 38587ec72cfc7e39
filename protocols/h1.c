#include "protocols/h1.h"

#include <string.h>

#include "protocols/body.h"

enum {
    STATUS_SWITCHING_PROTOCOLS = 101,
    STATUS_FIRST_FINAL = 200,
    HEAD_STEP_BYTES = 1024, /* so that little of a body is searched for tabs */
};

/* What on_headers_complete may tell llhttp. */
enum {
    PARSE_BODY = 0,
    PARSE_NO_BODY = 1,
    PARSE_FAILED = -1,
};

/* One run of the parser, as its callbacks see it. */
struct reading {
    struct h1 *h1;
    const char *counted_to; /* the bytes before this are counted, as body or as headers */
};

static struct h1 *parser_h1(const llhttp_t *parser)
{
    return ((struct reading *)parser->data)->h1;
}

static bool h1_accept_status(struct h1 *h1, unsigned status)
{
    struct session *session = &h1->session;
    bool wants_upgrade = session->context->wire == WIRE_H2_UPGRADE;
    if (h1->parser.http_major != 1)
        session_break(session, "the reply's status line names a version other than HTTP/1");
    else if (status < 100)
        session_break(session, "the reply's status, %u, is not one of HTTP's", status);
    else if (status == STATUS_SWITCHING_PROTOCOLS && !wants_upgrade)
        session_break(session, "the server switched protocols (status 101), which abload follows "
                               "only with --protocol h2c-upgrade");
    else if (status >= STATUS_FIRST_FINAL && wants_upgrade)
        session_break(session,
                      "the server answered %u in HTTP/1.1 and did not upgrade: "
                      "use --protocol h1, or --protocol h2c",
                      status);
    return session->state != SESSION_BROKEN;
}

static int on_name(llhttp_t *parser, const char *bytes, size_t length)
{
    field_add_name(&parser_h1(parser)->field, (struct span){(const uint8_t *)bytes, length});
    return HPE_OK;
}

/* llhttp refuses framing that RFC 9110 and 9112 let a client accept: a repeated length, an empty
 * member in a list of codings, both headers on a reply with no body. So it is made to take those
 * two for ordinary headers, and they are read here. */
static int on_name_complete(llhttp_t *parser)
{
    struct h1 *h1 = parser_h1(parser);
    struct span name = field_name(&h1->field);
    if (span_is(name, "content-length") || span_is(name, "transfer-encoding"))
        parser->header_state = 0;
    return HPE_OK;
}

static int on_value(llhttp_t *parser, const char *bytes, size_t length)
{
    field_add_value(&parser_h1(parser)->field, (struct span){(const uint8_t *)bytes, length});
    return HPE_OK;
}

static void h1_take_transfer_codings(struct h1 *h1, struct span value)
{
    for (struct span coding; (coding = list_next(&value)).length > 0;) {
        h1->has_transfer_coding = true;
        h1->is_last_coding_chunked = span_is(coding, "chunked");
        if (!h1->is_last_coding_chunked)
            fields_take_coding(h1->exchange, coding);
    }
}

static int on_value_complete(llhttp_t *parser)
{
    struct h1 *h1 = parser_h1(parser);
    struct span name = field_name(&h1->field), value = field_value(&h1->field);
    field_clear(&h1->field);
    if (parser->status_code < STATUS_FIRST_FINAL)
        return HPE_OK;
    bool is_whole = value.length < FIELD_VALUE_SIZE;
    if (span_is(name, "content-length")) {
        if (!is_whole || !fields_take_length(h1->exchange, value))
            session_break(&h1->session, "the reply's Content-Length is not one number");
    } else if (span_is(name, "transfer-encoding")) {
        h1_take_transfer_codings(h1, value);
        if (!is_whole)
            session_break(&h1->session, "the reply's Transfer-Encoding is too long");
    } else {
        fields_take_header(h1->exchange, name, value);
    }
    return h1->session.state == SESSION_BROKEN ? PARSE_FAILED : HPE_OK;
}

/* RFC 9112, 6.3. */
static int on_headers_complete(llhttp_t *parser)
{
    struct h1 *h1 = parser_h1(parser);
    struct exchange *exchange = h1->exchange;
    uint16_t status = parser->status_code;
    if (h1->session.state == SESSION_BROKEN || !h1_accept_status(h1, status))
        return PARSE_FAILED;
    if (status < STATUS_FIRST_FINAL)
        return PARSE_NO_BODY;
    bool has_body = !exchange->message->is_head && status != 204 && status != 304;
    bool has_length = exchange->length_rule == LENGTH_DECLARED;
    if (has_body && has_length && h1->has_transfer_coding) {
        session_break(&h1->session, "the reply has both Content-Length and Transfer-Encoding");
        return PARSE_FAILED;
    }
    exchange->status = status;
    h1->is_in_chunks = has_body && h1->is_last_coding_chunked;
    if (!has_body || h1->is_in_chunks)
        return PARSE_NO_BODY;
    if (has_length) {
        parser->flags |= F_CONTENT_LENGTH;
        parser->content_length = exchange->declared_bytes;
    }
    h1->is_in_data = has_length;
    h1->runs_until_close = !has_length;
    return PARSE_BODY;
}

static int on_body(llhttp_t *parser, const char *bytes, size_t length)
{
    struct reading *reading = parser->data;
    struct exchange *exchange = reading->h1->exchange;
    exchange->header_bytes += (uint32_t)(bytes - reading->counted_to);
    reading->counted_to = bytes + length;
    body_take(exchange, (struct span){(const uint8_t *)bytes, length});
    return HPE_OK;
}

/* Pauses, so that what follows a reply is judged here and not by llhttp, whose versions differ. */
static int on_message_complete(llhttp_t *parser)
{
    /* RFC 9112, 6.1: HTTP/1.0 has no transfer codings, so such framing cannot be trusted. */
    struct h1 *h1 = parser_h1(parser);
    bool is_faulty = parser->http_minor == 0 && h1->has_transfer_coding;
    h1->is_reusable = llhttp_should_keep_alive(parser) && !is_faulty;
    return HPE_PAUSED;
}

void h1_prepare(struct session_context *context)
{
    llhttp_settings_t *callbacks = &context->h1_callbacks;
    llhttp_settings_init(callbacks);
    callbacks->on_header_field = on_name;
    callbacks->on_header_field_complete = on_name_complete;
    callbacks->on_header_value = on_value;
    callbacks->on_header_value_complete = on_value_complete;
    callbacks->on_headers_complete = on_headers_complete;
    callbacks->on_body = on_body;
    callbacks->on_message_complete = on_message_complete;
}

static void h1_expect_reply(struct h1 *h1)
{
    h1->is_in_data = false;
    h1->runs_until_close = false;
    h1->is_in_chunks = false;
    h1->has_transfer_coding = h1->is_last_coding_chunked = false;
    h1->chunks = (struct chunks){0};
    field_clear(&h1->field);
    llhttp_init(&h1->parser, HTTP_RESPONSE, &h1->session.context->h1_callbacks);
    /* For folded values (RFC 9112, 5.2) and lines that end in a bare LF (2.2). What makes these
     * unsafe in a proxy does not apply here: nothing is passed on, and surplus ends a connection.
     */
    llhttp_set_lenient_headers(&h1->parser, 1);
    /* Not every version that has these flags has a function that sets them. */
    h1->parser.lenient_flags |= LENIENT_VERSION; /* 1.2 is read as 1.1 (RFC 9110, 2.5) */
#if LLHTTP_VERSION_MAJOR * 100 + LLHTTP_VERSION_MINOR >= 901
    h1->parser.lenient_flags |= LENIENT_OPTIONAL_CR_BEFORE_LF;
#endif
}

void h1_open(struct h1 *h1)
{
    *h1 = (struct h1){.session = h1->session};
    h1->session.state = SESSION_OPEN;
}

void h1_submit(struct h1 *h1, struct exchange *exchange)
{
    h1->exchange = exchange;
    h1_expect_reply(h1);
}

void h1_abandon(struct h1 *h1)
{
    if (h1->exchange)
        body_release(h1->exchange);
    h1->exchange = NULL;
    if (h1->session.state != SESSION_BROKEN)
        h1->session.state = SESSION_OVER;
}

static void h1_finish(struct h1 *h1, enum exchange_end end, const char *cause)
{
    struct exchange *exchange = h1->exchange;
    h1->exchange = NULL;
    if (!exchange)
        return;
    body_release(exchange);
    h1->session.context->on_end(h1->session.owner, exchange, end, cause);
}

static void h1_complete(struct h1 *h1, bool has_surplus)
{
    const struct exchange *exchange = h1->exchange;
    if (!h1->is_reusable || has_surplus || exchange->message->asks_to_close ||
        exchange_has_h1_output(exchange))
        h1->session.state = SESSION_OVER;
    char cause[SESSION_CAUSE_SIZE];
    enum exchange_end end = body_conclude(exchange, cause);
    h1_finish(h1, end, end == EXCHANGE_COMPLETE ? NULL : cause);
}

/* NULL if a reply can begin with this byte. */
static const char *greeting_fault(uint8_t byte)
{
    if (byte == 'H' || byte == '\r' || byte == '\n')
        return NULL;
    if (byte_starts_tls(byte))
        return CAUSE_ANSWERED_IN_TLS;
    if (byte == 0)
        return "the server answered in HTTP/2: use --protocol h2c, or --protocol h2 with https://";
    return "the server's answer is not HTTP";
}

/* What to give llhttp next of a head. It takes only spaces after a connection's option, where
 * RFC 9110, 5.5 allows tabs too, so it gets a space for each tab. */
static struct span head_next_piece(struct span input)
{
    size_t length = input.length < HEAD_STEP_BYTES ? input.length : HEAD_STEP_BYTES;
    const uint8_t *tab = memchr(input.bytes, '\t', length);
    if (tab == input.bytes)
        return (struct span){(const uint8_t *)" ", 1};
    return (struct span){input.bytes, tab ? (size_t)(tab - input.bytes) : length};
}

/* Parses up to the end of a reply, and stops early enough that the limit on headers falls at the
 * same byte however the input is split. True at the end of a reply, interim or final. */
static bool h1_parse(struct h1 *h1, struct span *input)
{
    struct exchange *exchange = h1->exchange;
    size_t allowed = SESSION_HEADER_BYTES_MAX + 1 - exchange->header_bytes;
    struct span piece = exchange->status == 0 ? head_next_piece(*input) : *input;
    size_t length = piece.length < allowed ? piece.length : allowed;
    const char *start = (const char *)piece.bytes;
    struct reading reading = {.h1 = h1, .counted_to = start};

    h1->parser.data = &reading;
    llhttp_errno_t error = llhttp_execute(&h1->parser, start, length);
    h1->parser.data = NULL;
    if (error == HPE_PAUSED) {
        length = (size_t)(llhttp_get_error_pos(&h1->parser) - start);
    } else if (error != HPE_OK) {
        if (h1->session.state != SESSION_BROKEN)
            session_break(&h1->session, "the reply is not valid HTTP/1.1 (%s)",
                          llhttp_get_error_reason(&h1->parser));
        return false;
    }
    input->bytes += length;
    input->length -= length;
    exchange->header_bytes += (uint32_t)(start + length - reading.counted_to);
    if (exchange->header_bytes > SESSION_HEADER_BYTES_MAX) {
        session_break(&h1->session, CAUSE_HEADERS_TOO_LONG);
        return false;
    }
    h1->head_bytes = exchange->header_bytes;
    return error == HPE_PAUSED && !h1->is_in_chunks;
}

/* Reads up to the end of one chunk. True at the end of the reply. A body may have any number of
 * chunks, so each one's framing stops counting as headers once its data arrives. */
static bool h1_parse_chunk(struct h1 *h1, struct span *input)
{
    struct exchange *exchange = h1->exchange;
    const uint8_t *start = input->bytes;
    bool is_in_trailers = chunks_are_in_trailers(&h1->chunks);
    struct span data = chunks_read(&h1->chunks, input);
    if (is_in_trailers)
        field_read_trailers(&h1->field, exchange,
                            (struct span){start, (size_t)(data.bytes - start)});
    size_t header_bytes = exchange->header_bytes + (size_t)(data.bytes - start);
    if (header_bytes > SESSION_HEADER_BYTES_MAX) {
        session_break(&h1->session, CAUSE_HEADERS_TOO_LONG);
        return false;
    }
    if (h1->chunks.state == CHUNKS_BAD_SIZE)
        session_break(&h1->session, "the reply is not valid HTTP/1.1 (a chunk size is wrong)");
    exchange->header_bytes = data.length > 0 ? h1->head_bytes : (uint32_t)header_bytes;
    body_take(exchange, data);
    return h1->chunks.state == CHUNKS_DONE;
}

struct exchange *h1_receive(struct h1 *h1, struct span *input)
{
    struct exchange *exchange = h1->exchange;
    const char *fault = h1->has_heard ? NULL : greeting_fault(input->bytes[0]);
    h1->has_heard = true;
    if (fault) {
        h1_finish(h1, EXCHANGE_MALFORMED, session_break(&h1->session, "%s", fault));
        return NULL;
    }
    if (!exchange || exchange->body_sent == 0) {
        /* Not a reply to anything, such as the 408 with which a server ends an idle connection. */
        h1->session.state = SESSION_OVER;
        h1_finish(h1, EXCHANGE_TURNED_AWAY, CAUSE_NEVER_SENT);
        return NULL;
    }
    while (input->length > 0 && h1->exchange) {
        bool has_ended = h1->is_in_chunks ? h1_parse_chunk(h1, input) : h1_parse(h1, input);
        if (!has_ended) {
            if (h1->session.state == SESSION_BROKEN)
                h1_finish(h1, EXCHANGE_MALFORMED, h1->session.context->failure);
        } else if (exchange->status != 0) {
            h1_complete(h1, input->length > 0);
        } else if (h1->parser.status_code == STATUS_SWITCHING_PROTOCOLS) {
            return exchange;
        } else {
            h1_expect_reply(h1);
        }
    }
    return NULL;
}

uint64_t h1_skippable(const struct h1 *h1)
{
    if (!h1->exchange || body_is_wanted(h1->exchange))
        return 0;
    if (h1->chunks.state == CHUNKS_IN_DATA)
        return h1->chunks.size;
    return h1->is_in_data ? h1->parser.content_length : 0;
}

static const char *h1_explain_silence(const struct h1 *h1)
{
    if (h1->has_heard)
        return "the server closed the connection without a reply";
    if (h1->exchange->message->is_tls)
        return "the server closed a new connection without a reply (if it speaks only HTTP/2, use "
               "--protocol h2; if it wants a client certificate, see --cert)";
    return "the server closed a new connection without a reply (if it expects TLS, use https://)";
}

void h1_end(struct h1 *h1, const char *cause)
{
    const struct exchange *exchange = h1->exchange;
    h1->session.state = SESSION_OVER;
    if (!exchange)
        return;
    if (exchange->body_sent == 0)
        h1_finish(h1, EXCHANGE_TURNED_AWAY, cause ? cause : CAUSE_NEVER_SENT);
    else if (exchange->header_bytes == 0)
        h1_finish(h1, EXCHANGE_UNANSWERED, cause ? cause : h1_explain_silence(h1));
    else if (h1->runs_until_close && !cause)
        h1_complete(h1, false);
    else
        h1_finish(h1, EXCHANGE_RESET,
                  cause ? cause : "the server closed the connection in the middle of a reply");
}

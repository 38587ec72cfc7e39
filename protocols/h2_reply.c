#include "protocols/h2_reply.h"

#include <string.h>

#include "protocols/body.h"

#define INVALID(fault) "the reply is not valid HTTP/2 (" fault ")"
#define CAUSE_NO_STATUS INVALID("it has no valid status")
#define CAUSE_MISFIT "the reply's body does not fit its headers, such as content-length"

static inline bool is_text(struct span span, const char *text)
{
    return span.length == strlen(text) && memcmp(span.bytes, text, span.length) == 0;
}

static const char *take_pseudo_field(struct exchange *exchange, struct span name, struct span value)
{
    uint64_t status = 0;
    if (exchange->section != SECTION_NONE || !is_text(name, ":status"))
        return INVALID("a pseudo-header is unknown or out of place");
    if (value.length != 3 || !decimal_parse(value, &status) || status < 100 || status == 101)
        return CAUSE_NO_STATUS;
    exchange->section = status < 200 ? SECTION_INTERIM : SECTION_FINAL;
    if (status >= 200)
        exchange->status = (uint16_t)status;
    if (status >= 200 && (exchange->message->is_head || status == 204 || status == 304))
        exchange->length_rule = LENGTH_NO_BODY;
    return NULL;
}

static const char *take_length(struct exchange *exchange, struct span value)
{
    if (exchange->section != SECTION_FINAL || exchange->length_rule == LENGTH_NO_BODY ||
        fields_take_length(exchange, value))
        return NULL;
    return INVALID("its content-length is not one number");
}

static bool is_for_one_connection(struct span name)
{
    return is_text(name, "connection") || is_text(name, "keep-alive") ||
           is_text(name, "proxy-connection") || is_text(name, "transfer-encoding") ||
           is_text(name, "upgrade");
}

const char *h2_reply_take_field(struct exchange *exchange, struct span name, struct span value)
{
    if (name.length > 0 && name.bytes[0] == ':')
        return take_pseudo_field(exchange, name, value);
    if (exchange->section == SECTION_NONE)
        return CAUSE_NO_STATUS;
    if (is_text(name, "content-length"))
        return take_length(exchange, value);
    if (!nghttp2_check_header_name(name.bytes, name.length) ||
        !nghttp2_check_header_value(value.bytes, value.length))
        return INVALID("a header has a capital in its name, or a forbidden character");
    if (is_for_one_connection(name))
        return INVALID("it has a header of HTTP/1.1's, such as connection or transfer-encoding");
    if (exchange->section == SECTION_FINAL)
        fields_take_header(exchange, name, value);
    else if (exchange->section == SECTION_BODY)
        fields_take_trailer(exchange, name, value);
    return NULL;
}

const char *h2_reply_end_section(struct exchange *exchange, bool ends_stream)
{
    if (exchange->section == SECTION_NONE)
        return CAUSE_NO_STATUS;
    if (exchange->section == SECTION_BODY && !ends_stream)
        return INVALID("its trailers do not end the stream");
    exchange->section = exchange->section == SECTION_INTERIM ? SECTION_NONE : SECTION_BODY;
    return NULL;
}

const char *h2_reply_take_body(struct exchange *exchange, struct span piece)
{
    if (exchange->section != SECTION_BODY)
        return CAUSE_NO_STATUS;
    body_take(exchange, piece);
    bool is_too_long =
        exchange->length_rule != LENGTH_OPEN && exchange->body_bytes > exchange->declared_bytes;
    return is_too_long ? CAUSE_MISFIT : NULL;
}

const char *h2_reply_end(const struct exchange *exchange)
{
    if (exchange->section != SECTION_BODY)
        return CAUSE_NO_STATUS;
    return exchange->body_bytes < exchange->declared_bytes ? CAUSE_MISFIT : NULL;
}

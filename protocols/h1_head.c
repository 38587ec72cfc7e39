#include "protocols/h1_head.h"

#define INVALID "the reply is not valid HTTP/1.1 (%s)"

static bool byte_ends_line(uint8_t byte)
{
    return byte <= '\r' && (byte == '\r' || byte == '\n');
}

/* ---- llhttp's lines ---- */

static int on_headers_complete(llhttp_t *parser)
{
    (void)parser;
    return 1; /* "no body": that is for the caller to read */
}

/* Pauses, so that what follows a head is judged by us and not by llhttp, whose versions differ. */
static int on_message_complete(llhttp_t *parser)
{
    ((struct h1_head *)parser)->keeps_alive = llhttp_should_keep_alive(parser);
    return HPE_PAUSED;
}

void h1_head_begin(struct h1_head *head)
{
    static const llhttp_settings_t callbacks = {.on_headers_complete = on_headers_complete,
                                                .on_message_complete = on_message_complete};
    head->state = HEAD_BEFORE_STATUS;
    head->kind = HEADER_OTHER;
    head->has_transfer_coding = head->is_last_coding_chunked = false;
    field_clear(&head->field);
    llhttp_init(&head->parser, HTTP_RESPONSE, &callbacks);
    /* For folded values (RFC 9112, 5.2) and lines that end in a bare LF (2.2). What makes these
     * unsafe in a proxy does not apply here: nothing is passed on, and surplus ends a connection.
     */
    llhttp_set_lenient_headers(&head->parser, 1);
    /* Not every version that has these flags has a function that sets them. */
    head->parser.lenient_flags |= LENIENT_VERSION; /* 1.2 is read as 1.1 (RFC 9110, 2.5) */
#if LLHTTP_VERSION_MAJOR * 100 + LLHTTP_VERSION_MINOR >= 901
    head->parser.lenient_flags |= LENIENT_OPTIONAL_CR_BEFORE_LF;
#endif
}

/* Returns how much of the piece belongs to the head. */
static size_t head_parse(struct h1_head *head, struct session *session, struct span piece)
{
    const char *start = (const char *)piece.bytes;
    llhttp_errno_t error = llhttp_execute(&head->parser, start, piece.length);
    if (error == HPE_PAUSED) {
        head->state = HEAD_DONE;
        return (size_t)(llhttp_get_error_pos(&head->parser) - start);
    }
    if (error != HPE_OK)
        session_break(session, INVALID, llhttp_get_error_reason(&head->parser));
    return piece.length;
}

/* Which of our headers a line begins with; its name is then `*length` long. Only those that frame
 * the body may have spaces before their colon. */
static inline enum header_kind line_kind(struct span line, size_t *length)
{
#pragma GCC unroll 8 /* makes each name a constant */
    for (enum header_kind kind = 0; kind < HEADER_OTHER; kind++) {
        *length = strlen(HEADER_NAMES[kind]);
        bool frames = kind == HEADER_CONTENT_LENGTH || kind == HEADER_TRANSFER_ENCODING;
        if ((line.bytes[0] | ('a' - 'A')) == HEADER_NAMES[kind][0] && line.length > *length &&
            (line.bytes[*length] == ':' || (frames && line.bytes[*length] == ' ')) &&
            span_is((struct span){line.bytes, *length}, HEADER_NAMES[kind]))
            return kind;
    }
    return HEADER_OTHER;
}

/* Whether the input ends within what may be one of our names. */
static bool line_is_undecided(struct span line)
{
    for (enum header_kind kind = 0; kind < HEADER_OTHER; kind++)
        if (line.length <= strlen(HEADER_NAMES[kind]) &&
            strncasecmp((const char *)line.bytes, HEADER_NAMES[kind], line.length) == 0)
            return true;
    return false;
}

/* Gives llhttp this line, and in the same call those that follow and are plainly not ours. */
static void head_read_other_lines(struct h1_head *head, struct session *session, struct span *input)
{
    struct span rest = *input;
    enum head_state state = head->state;
    for (size_t name_length; state != HEAD_IN_LAST_LINE;) {
        const uint8_t *end = memchr(rest.bytes, '\n', rest.length);
        if (!end)
            break;
        span_advance(&rest, (size_t)(end + 1 - rest.bytes));
        if (rest.length > 0 && byte_ends_line(rest.bytes[0])) {
            state = HEAD_IN_LAST_LINE;
        } else if (rest.length < FIELD_NAME_SIZE || rest.bytes[0] == ' ' ||
                   line_kind(rest, &name_length) != HEADER_OTHER) {
            head->state = state == HEAD_IN_STATUS ? HEAD_AFTER_STATUS : HEAD_AT_LINE;
            span_advance(
                input, head_parse(head, session, span_first(*input, input->length - rest.length)));
            return;
        } else {
            state = HEAD_IN_OTHER_LINE;
        }
    }
    head->state = state;
    span_advance(input, head_parse(head, session, *input));
}

/* ---- Our lines ---- */

/* For llhttp_should_keep_alive(). A list that is too long to read may end in "close". */
static void head_take_options(struct h1_head *head, struct span value)
{
    if (value.length == FIELD_VALUE_SIZE)
        head->parser.flags |= F_CONNECTION_CLOSE;
    for (struct span option; (option = list_next(&value)).length > 0;) {
        if (span_is(option, "close"))
            head->parser.flags |= F_CONNECTION_CLOSE;
        else if (span_is(option, "keep-alive"))
            head->parser.flags |= F_CONNECTION_KEEP_ALIVE;
    }
}

static void head_take_header(struct h1_head *head, struct session *session,
                             struct exchange *exchange)
{
    struct span value = field_value(&head->field);
    bool is_whole = value.length < FIELD_VALUE_SIZE;
    if (head->kind == HEADER_CONTENT_LENGTH) {
        if (!is_whole || !headers_take_length(exchange, value))
            session_break(session, "the reply's Content-Length is not one number");
    } else if (head->kind == HEADER_CONNECTION) {
        if (span_is(value, "keep-alive")) /* the usual value needs no splitting */
            head->parser.flags |= F_CONNECTION_KEEP_ALIVE;
        else
            head_take_options(head, value);
    } else if (head->kind == HEADER_TRANSFER_ENCODING) {
        for (struct span coding; (coding = list_next(&value)).length > 0;) {
            head->has_transfer_coding = true;
            head->is_last_coding_chunked = span_is(coding, "chunked");
            if (!head->is_last_coding_chunked)
                headers_take_coding(exchange, coding);
        }
        if (!is_whole)
            session_break(session, "the reply's Transfer-Encoding is too long");
    } else {
        headers_take(exchange, head->kind, value);
    }
}

static const uint8_t *spaces_skip(const uint8_t *at, const uint8_t *end)
{
    while (at < end && *at == ' ')
        at++;
    return at;
}

/* From the end of the name to the end of the line. */
static void head_read_own_line(struct h1_head *head, struct session *session, struct span *input)
{
    struct field *field = &head->field;
    const uint8_t *at = input->bytes, *end = at + input->length;
    if (head->state == HEAD_IN_OWN_LINE) {
        size_t length = field->value_length;
        if (!field->has_colon && (at = spaces_skip(at, end)) < end) {
            field->has_colon = true;
            if (*at++ != ':')
                session_break(session, INVALID, "a header's name has a space");
        }
        if (length == 0)
            at = spaces_skip(at, end);
        const uint8_t *start = at;
        while (at < end && !byte_ends_line(*at))
            at++;
        struct span added =
            span_first((struct span){start, (size_t)(at - start)}, FIELD_VALUE_SIZE - length);
        memcpy(field->value + length, added.bytes, added.length);
        field->value_length = (uint8_t)(length + added.length);
        if (at < end && *at == '\r') {
            head->state = HEAD_AFTER_OWN_CR;
            at++;
        }
    }
    if (at < end) {
        head->state = HEAD_AT_LINE;
        if (*at++ != '\n')
            session_break(session, INVALID, "Missing expected LF after header value");
    }
    span_advance(input, (size_t)(at - input->bytes));
}

/* Decides whose line it is, and first ends our header unless the line continues that. */
static void head_begin_line(struct h1_head *head, struct session *session,
                            struct exchange *exchange, struct span *input)
{
    struct field *field = &head->field;
    if (head->kind != HEADER_OTHER) {
        if (input->bytes[0] == ' ') {
            head->state = HEAD_IN_OWN_LINE;
            return;
        }
        if (head->parser.status_code >= 200)
            head_take_header(head, session, exchange);
        field_clear(field);
    }
    struct span line = *input, held = field_name(field);
    if (held.length == 0 && byte_ends_line(line.bytes[0])) {
        head->kind = HEADER_OTHER;
        head->state = HEAD_IN_LAST_LINE;
        return;
    }
    if (held.length > 0 || line.length < FIELD_NAME_SIZE) {
        line = span_first(line, FIELD_NAME_SIZE - held.length);
        memcpy(field->name + held.length, line.bytes, line.length);
        line = (struct span){field->name, held.length + line.length};
    }
    size_t name_length;
    field->name_length = 0;
    head->kind = line_kind(line, &name_length);
    if (head->kind != HEADER_OTHER) {
        head->state = HEAD_IN_OWN_LINE;
        span_advance(input, name_length - held.length);
    } else if (line.length < FIELD_NAME_SIZE && line_is_undecided(line)) {
        head->state = HEAD_AT_LINE;
        field->name_length = (uint8_t)line.length;
        span_advance(input, input->length);
    } else {
        head->state = HEAD_IN_OTHER_LINE;
        if (held.length > 0)
            head_parse(head, session, held);
    }
}

void h1_head_read(struct h1_head *head, struct session *session, struct exchange *exchange,
                  struct span *input)
{
    struct span rest = *input;
    for (; head->state == HEAD_BEFORE_STATUS && rest.length > 0; span_advance(&rest, 1)) {
        if (!byte_ends_line(rest.bytes[0])) {
            head->state = HEAD_IN_STATUS;
            break;
        }
    }
    while (rest.length > 0 && head->state != HEAD_DONE && session->state != SESSION_BROKEN) {
        if (head->state == HEAD_AFTER_STATUS && rest.bytes[0] == ' ') {
            span_advance(&rest, 1);
            continue;
        }
        if (head->state == HEAD_AT_LINE || head->state == HEAD_AFTER_STATUS)
            head_begin_line(head, session, exchange, &rest);
        if (head->state == HEAD_AT_LINE || session->state == SESSION_BROKEN)
            break;
        if (head->state == HEAD_IN_OWN_LINE || head->state == HEAD_AFTER_OWN_CR)
            head_read_own_line(head, session, &rest);
        else
            head_read_other_lines(head, session, &rest);
    }
    *input = rest;
}

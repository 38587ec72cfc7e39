#include "protocols/message.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "protocols/prepared.h"

/* The value is the SETTINGS payload of h2.c, in base64url. */
static const char UPGRADE_HEADERS[] = "Connection: Upgrade, HTTP2-Settings\r\n"
                                      "Upgrade: h2c\r\n"
                                      "HTTP2-Settings: AAIAAAAAAAQ_____\r\n";

enum {
    /* Four pseudo-headers and content-length. */
    OWN_FIELD_COUNT = 5,
    /* Ample for the names, punctuation and digits that we add to either form. */
    OWN_TEXT_BYTES = 128 + sizeof UPGRADE_HEADERS,
};

/* A message is one allocation, filled from front to back. */
struct builder {
    const struct message_parts *parts;
    struct message *message;
    uint8_t *next;
    const char *authority;
    const char *content_length; /* NULL when there is none */
    char digits[24];
};

static bool word_is_among(const char *word, const char *const *words,
                          int (*compare)(const char *, const char *))
{
    for (; *words; words++)
        if (compare(word, *words) == 0)
            return true;
    return false;
}

static bool list_has_token(const char *list, const char *token)
{
    size_t token_length = strlen(token);
    while (*list) {
        size_t length = strcspn(list, ", \t");
        if (length == token_length && strncasecmp(list, token, length) == 0)
            return true;
        list += length + strspn(list + length, ", \t");
    }
    return false;
}

static bool connection_has_option(const struct message_parts *parts, const char *option)
{
    for (size_t i = 0; i < parts->header_count; i++)
        if (strcasecmp(parts->headers[i].name, "connection") == 0 &&
            list_has_token(parts->headers[i].value, option))
            return true;
    return false;
}

/* We write the host and the framing ourselves, once. */
static bool header_is_ours(const struct header *header)
{
    static const char *const names[] = {"host", "content-length", "transfer-encoding", NULL};
    return word_is_among(header->name, names, strcasecmp);
}

/* RFC 9113, 8.2.2. */
static bool header_suits_h2(const struct message_parts *parts, const struct header *header)
{
    static const char *const names[] = {"connection", "keep-alive",     "proxy-connection",
                                        "upgrade",    "http2-settings", NULL};
    if (strcasecmp(header->name, "te") == 0)
        return strcasecmp(header->value, "trailers") == 0;
    return !word_is_among(header->name, names, strcasecmp) &&
           !connection_has_option(parts, header->name);
}

static const char *authority_choose(const struct message_parts *parts)
{
    for (size_t i = parts->header_count; i-- > 0;)
        if (strcasecmp(parts->headers[i].name, "host") == 0)
            return parts->headers[i].value;
    return parts->authority;
}

static void builder_choose_length(struct builder *builder)
{
    static const char *const methods_with_body[] = {"POST", "PUT", "PATCH", NULL};
    size_t length = builder->parts->body.length;
    if (length == 0 && !word_is_among(builder->parts->method, methods_with_body, strcmp))
        return;
    char *digit = &builder->digits[sizeof builder->digits - 1];
    *digit = '\0';
    do {
        *--digit = (char)('0' + length % 10);
        length /= 10;
    } while (length > 0);
    builder->content_length = digit;
}

static uint8_t *builder_copy(struct builder *builder, const void *bytes, size_t length)
{
    uint8_t *copy = builder->next;
    if (length > 0)
        memcpy(copy, bytes, length);
    builder->next += length;
    return copy;
}

static uint8_t *builder_add(struct builder *builder, const char *text)
{
    return builder_copy(builder, text, strlen(text));
}

static void builder_add_line(struct builder *builder, const char *name, const char *value)
{
    builder_add(builder, name);
    builder_add(builder, ": ");
    builder_add(builder, value);
    builder_add(builder, "\r\n");
}

static void builder_add_h1_head(struct builder *builder, bool is_upgrade)
{
    const struct message_parts *parts = builder->parts;
    builder_add(builder, parts->method);
    builder_add(builder, " ");
    builder_add(builder, builder->message->is_connect ? builder->authority : parts->path);
    builder_add(builder, " HTTP/1.1\r\n");
    builder_add_line(builder, "Host", builder->authority);
    for (size_t i = 0; i < parts->header_count; i++) {
        const struct header *header = &parts->headers[i];
        if (!header_is_ours(header) && (!is_upgrade || header_suits_h2(parts, header)))
            builder_add_line(builder, header->name, header->value);
    }
    if (builder->content_length)
        builder_add_line(builder, "Content-Length", builder->content_length);
    if (is_upgrade)
        builder_add(builder, UPGRADE_HEADERS);
    builder_add(builder, "\r\n");
}

static void builder_add_field(struct builder *builder, const char *name, const char *value)
{
    nghttp2_nv *field = &builder->message->fields[builder->message->field_count++];
    field->namelen = strlen(name);
    field->name = builder_copy(builder, name, field->namelen);
    field->valuelen = strlen(value);
    field->value = builder_copy(builder, value, field->valuelen);
    field->flags = NGHTTP2_NV_FLAG_NO_COPY_NAME | NGHTTP2_NV_FLAG_NO_COPY_VALUE;
    for (size_t i = 0; i < field->namelen; i++)
        if (field->name[i] >= 'A' && field->name[i] <= 'Z')
            field->name[i] += 'a' - 'A';
}

static void builder_add_h2_fields(struct builder *builder)
{
    const struct message_parts *parts = builder->parts;
    builder_add_field(builder, ":method", parts->method);
    builder_add_field(builder, ":authority", builder->authority);
    if (!builder->message->is_connect) {
        builder_add_field(builder, ":scheme", parts->is_tls ? "https" : "http");
        builder_add_field(builder, ":path", parts->path);
    }
    for (size_t i = 0; i < parts->header_count; i++) {
        const struct header *header = &parts->headers[i];
        if (!header_is_ours(header) && header_suits_h2(parts, header))
            builder_add_field(builder, header->name, header->value);
    }
    if (builder->content_length)
        builder_add_field(builder, "content-length", builder->content_length);
}

/* A small body lies right after the HTTP/1.1 head, so that the two are sent as one piece. */
static void builder_add_forms(struct builder *builder, enum wire wire)
{
    struct message *message = builder->message;
    const uint8_t *start = builder->next;
    if (wire != WIRE_H2)
        builder_add_h1_head(builder, wire == WIRE_H2_UPGRADE);
    message->body = builder->parts->body;
    if (message->body.length <= MESSAGE_SMALL_BODY_MAX)
        message->body.bytes = builder_copy(builder, message->body.bytes, message->body.length);
    else
        message->h1_rest = message->body;
    message->h1_start = (struct span){start, (size_t)(builder->next - start)};
    if (wire != WIRE_H1)
        builder_add_h2_fields(builder);
}

static void builder_add_search(struct builder *builder, size_t length)
{
    const uint8_t *expected = builder_copy(builder, builder->parts->expected_body, length);
    uint32_t *fallbacks = builder->message->fallbacks;
    builder->message->expected = (struct span){expected, length};
    uint32_t matched = 0;
    for (size_t i = 0; i < length; i++) {
        while (matched > 0 && expected[i] != expected[matched])
            matched = fallbacks[matched - 1];
        if (i > 0 && expected[i] == expected[matched])
            matched++;
        fallbacks[i] = matched;
    }
}

/* An upper bound for either form. CONNECT names the authority twice. */
static size_t builder_form_bytes(const struct builder *builder)
{
    const struct message_parts *parts = builder->parts;
    size_t bytes = OWN_TEXT_BYTES + strlen(parts->method) + strlen(parts->path) +
                   2 * strlen(builder->authority);
    for (size_t i = 0; i < parts->header_count; i++)
        bytes += strlen(parts->headers[i].name) + strlen(parts->headers[i].value) + sizeof ": \r\n";
    return bytes;
}

struct message *message_create(enum wire wire, const struct message_parts *parts)
{
    static const char *const idempotent[] = {"GET",     "HEAD",  "PUT", "DELETE",
                                             "OPTIONS", "TRACE", NULL};
    struct builder builder = {.parts = parts, .authority = authority_choose(parts)};
    builder_choose_length(&builder);

    size_t field_room = wire == WIRE_H1 ? 0 : OWN_FIELD_COUNT + parts->header_count;
    size_t expected_length = parts->expected_body ? strlen(parts->expected_body) : 0;
    size_t text_bytes = builder_form_bytes(&builder) * (wire == WIRE_H2_UPGRADE ? 2 : 1) +
                        (parts->body.length <= MESSAGE_SMALL_BODY_MAX ? parts->body.length : 0) +
                        expected_length;
    struct message *message = malloc(sizeof *message + field_room * sizeof(nghttp2_nv) +
                                     expected_length * sizeof(uint32_t) + text_bytes);
    if (!message)
        return NULL;
    *message = (struct message){
        .fields = (nghttp2_nv *)(message + 1),
        .is_tls = parts->is_tls,
        .is_head = strcmp(parts->method, "HEAD") == 0,
        .is_connect = strcmp(parts->method, "CONNECT") == 0,
        .is_idempotent = word_is_among(parts->method, idempotent, strcmp),
        .asks_to_close = connection_has_option(parts, "close"),
    };
    message->fallbacks = (uint32_t *)(message->fields + field_room);
    builder.message = message;
    builder.next = (uint8_t *)(message->fallbacks + expected_length);
    builder_add_forms(&builder, wire);
    builder_add_search(&builder, expected_length);
    return message;
}

void message_destroy(struct message *message)
{
    free(message);
}

bool message_is_idempotent(const struct message *message)
{
    return message->is_idempotent;
}

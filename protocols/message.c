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
    char digits[LENGTH_DIGITS_SIZE];
    struct varying varying_authority, varying_length;
    size_t hole_bytes; /* the most that all holes take */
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

static struct varying header_varying(const struct message_parts *parts, size_t index)
{
    return parts->varying_headers ? parts->varying_headers[index] : (struct varying){0};
}

static void builder_choose_authority(struct builder *builder)
{
    const struct message_parts *parts = builder->parts;
    builder->authority = parts->authority;
    for (size_t i = 0; i < parts->header_count; i++) {
        if (strcasecmp(parts->headers[i].name, "host") == 0) {
            builder->authority = parts->headers[i].value;
            builder->varying_authority = header_varying(parts, i);
        }
    }
}

static void builder_choose_length(struct builder *builder)
{
    static const char *const methods_with_body[] = {"POST", "PUT", "PATCH", NULL};
    size_t length = builder->parts->body.length;
    if (builder->parts->varying_body.part) {
        builder->content_length = "";
        builder->varying_length.max_bytes = LENGTH_DIGITS_SIZE;
    } else if (length > 0 || word_is_among(builder->parts->method, methods_with_body, strcmp)) {
        builder->content_length = length_spell(length, builder->digits);
    }
}

static void builder_add_hole(struct builder *builder, struct varying varying, size_t position)
{
    struct message *message = builder->message;
    if (!varying.part && !varying.max_bytes)
        return;
    message->holes[message->hole_count++] = (struct hole){varying.part, position};
    builder->hole_bytes += varying.max_bytes;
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

static void builder_add_h1_hole(struct builder *builder, struct varying varying)
{
    builder_add_hole(builder, varying, (size_t)(builder->next - builder->message->h1_start.bytes));
    builder->message->h1_hole_count = builder->message->hole_count;
}

static void builder_add_line(struct builder *builder, const char *name, const char *value,
                             struct varying varying)
{
    builder_add(builder, name);
    builder_add(builder, ": ");
    builder_add(builder, value);
    builder_add_h1_hole(builder, varying);
    builder_add(builder, "\r\n");
}

static void builder_add_h1_head(struct builder *builder, bool is_upgrade)
{
    const struct message_parts *parts = builder->parts;
    builder_add(builder, parts->method);
    builder_add(builder, " ");
    builder_add(builder, parts->path);
    builder_add_h1_hole(builder, parts->varying_path);
    builder_add(builder, " HTTP/1.1\r\n");
    builder_add_line(builder, "Host", builder->authority, builder->varying_authority);
    for (size_t i = 0; i < parts->header_count; i++) {
        const struct header *header = &parts->headers[i];
        if (!header_is_ours(header) && (!is_upgrade || header_suits_h2(parts, header)))
            builder_add_line(builder, header->name, header->value, header_varying(parts, i));
    }
    if (builder->content_length)
        builder_add_line(builder, "Content-Length", builder->content_length,
                         builder->varying_length);
    if (is_upgrade)
        builder_add(builder, UPGRADE_HEADERS);
    builder_add(builder, "\r\n");
}

static void builder_add_field(struct builder *builder, const char *name, const char *value,
                              struct varying varying)
{
    builder_add_hole(builder, varying, builder->message->field_count);
    nghttp2_nv *field = &builder->message->fields[builder->message->field_count++];
    field->namelen = strlen(name);
    field->name = builder_copy(builder, name, field->namelen);
    field->valuelen = strlen(value);
    field->value = builder_copy(builder, value, field->valuelen);
    field->flags = NGHTTP2_NV_FLAG_NO_COPY_NAME | NGHTTP2_NV_FLAG_NO_COPY_VALUE;
    /* Values that change would only push the others out of the compression table. */
    if (varying.part)
        field->flags |= NGHTTP2_NV_FLAG_NO_INDEX;
    for (size_t i = 0; i < field->namelen; i++)
        if (field->name[i] >= 'A' && field->name[i] <= 'Z')
            field->name[i] += 'a' - 'A';
}

static void builder_add_h2_fields(struct builder *builder)
{
    const struct message_parts *parts = builder->parts;
    builder_add_field(builder, ":method", parts->method, (struct varying){0});
    builder_add_field(builder, ":authority", builder->authority, builder->varying_authority);
    builder_add_field(builder, ":scheme", parts->is_tls ? "https" : "http", (struct varying){0});
    builder_add_field(builder, ":path", parts->path, parts->varying_path);
    for (size_t i = 0; i < parts->header_count; i++) {
        const struct header *header = &parts->headers[i];
        if (!header_is_ours(header) && header_suits_h2(parts, header))
            builder_add_field(builder, header->name, header->value, header_varying(parts, i));
    }
    if (builder->content_length)
        builder_add_field(builder, "content-length", builder->content_length,
                          builder->varying_length);
}

/* A small body lies right after the HTTP/1.1 head, so that the two are sent as one piece. */
static void builder_add_forms(struct builder *builder, enum wire wire)
{
    struct message *message = builder->message;
    const uint8_t *start = message->h1_start.bytes = builder->next;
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

static void builder_plan_room(struct builder *builder)
{
    struct message *message = builder->message;
    struct varying body = builder->parts->varying_body;
    if (message->hole_count == 0)
        return;
    message->body_part = body.part;
    message->body_offset = sizeof *message + message->field_count * sizeof(nghttp2_nv) +
                           builder->hole_bytes +
                           (message->h1_hole_count ? message->h1_start.length : 0);
    message->room_bytes =
        ((message->body_offset + body.max_bytes) / sizeof(void *) + 1) * sizeof(void *);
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

/* An upper bound for either form. */
static size_t builder_form_bytes(const struct builder *builder)
{
    const struct message_parts *parts = builder->parts;
    size_t bytes =
        OWN_TEXT_BYTES + strlen(parts->method) + strlen(parts->path) + strlen(builder->authority);
    for (size_t i = 0; i < parts->header_count; i++)
        bytes += strlen(parts->headers[i].name) + strlen(parts->headers[i].value) + sizeof ": \r\n";
    return bytes;
}

struct message *message_create(enum wire wire, const struct message_parts *parts)
{
    static const char *const idempotent[] = {"GET",     "HEAD",  "PUT", "DELETE",
                                             "OPTIONS", "TRACE", NULL};
    struct builder builder = {.parts = parts};
    builder_choose_authority(&builder);
    builder_choose_length(&builder);

    size_t field_room = wire == WIRE_H1 ? 0 : OWN_FIELD_COUNT + parts->header_count;
    size_t hole_room = 2 * (OWN_FIELD_COUNT + parts->header_count);
    size_t expected_length = parts->expected_body ? strlen(parts->expected_body) : 0;
    size_t text_bytes = builder_form_bytes(&builder) * (wire == WIRE_H2_UPGRADE ? 2 : 1) +
                        (parts->body.length <= MESSAGE_SMALL_BODY_MAX ? parts->body.length : 0) +
                        expected_length;
    struct message *message =
        malloc(sizeof *message + field_room * sizeof(nghttp2_nv) + hole_room * sizeof(struct hole) +
               expected_length * sizeof(uint32_t) + text_bytes);
    if (!message)
        return NULL;
    *message = (struct message){
        .fields = (nghttp2_nv *)(message + 1),
        .is_tls = parts->is_tls,
        .is_head = strcmp(parts->method, "HEAD") == 0,
        .is_idempotent = word_is_among(parts->method, idempotent, strcmp),
        .asks_to_close = connection_has_option(parts, "close"),
    };
    message->holes = (struct hole *)(message->fields + field_room);
    message->fallbacks = (uint32_t *)(message->holes + hole_room);
    builder.message = message;
    builder.next = (uint8_t *)(message->fallbacks + expected_length);
    builder_add_forms(&builder, wire);
    builder_plan_room(&builder);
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

/* Header and trailer fields, and what they say in any version of HTTP. */
#pragma once

#include <string.h>
#include <strings.h>

#include "protocols/message.h"

/* Enough for every name that we look for, and for any sensible value of one. */
enum {
    FIELD_NAME_SIZE = 18,
    FIELD_VALUE_SIZE = 128
};

/* The start of a field that arrives in pieces. A part that fills its array was too long. */
struct field {
    uint8_t name_length, value_length;
    bool has_colon;
    uint8_t name[FIELD_NAME_SIZE], value[FIELD_VALUE_SIZE];
};

static inline void field_clear(struct field *field)
{
    field->name_length = field->value_length = 0;
    field->has_colon = false;
}

static inline struct span field_name(const struct field *field)
{
    return (struct span){field->name, field->name_length};
}

static inline struct span field_value(const struct field *field)
{
    return (struct span){field->value, field->value_length};
}

void field_add_name(struct field *field, struct span piece);
void field_add_value(struct field *field, struct span piece);

/* For "name: value" lines that no parser has split. Notes each field in the exchange as it ends. */
void field_read_trailers(struct field *field, struct exchange *exchange, struct span lines);

/* Whether it is that word, in any case. */
static inline bool span_is(struct span span, const char *word)
{
    return span.length == strlen(word) &&
           strncasecmp((const char *)span.bytes, word, span.length) == 0;
}

/* Takes the next member off a list with commas, without blanks. Empty when there is none left. */
struct span list_next(struct span *list);

bool decimal_parse(struct span text, uint64_t *number);

/* Notes a Content-Length. It may be repeated, or be a list, if all agree (RFC 9110, 8.6). */
bool fields_take_length(struct exchange *exchange, struct span value);

/* Notes a coding that was applied to the body. */
void fields_take_coding(struct exchange *exchange, struct span coding);

/* Notes what a header of the final reply says of the body's coding, or of a gRPC call. */
void fields_take_header(struct exchange *exchange, struct span name, struct span value);
void fields_take_trailer(struct exchange *exchange, struct span name, struct span value);

/* The syntax of header and trailer fields. */
#pragma once

#include <string.h>
#include <strings.h>

#include "protocols/span.h"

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

/* Takes input off "name: value" lines that no parser has split. True at the end of a line. */
bool field_read_line(struct field *field, struct span *lines);

static inline bool eight_bytes_are(const uint8_t *bytes, const char *lower_case)
{
    uint64_t found, wanted;
    memcpy(&found, bytes, sizeof found);
    memcpy(&wanted, lower_case, sizeof wanted);
    /* In a word, only letters have the bit 0x40, and their case is the bit 0x20. */
    return (found | (wanted & 0x4040404040404040) >> 1) == wanted;
}

/* Whether it is that word, in any case. The word is a constant, in lower case, so
 * that this comes to a few instructions. */
static inline bool span_is(struct span span, const char *word)
{
    size_t length = strlen(word);
    if (span.length != length)
        return false;
    if (length < 8 || length > 24)
        return strncasecmp((const char *)span.bytes, word, length) == 0;
    return eight_bytes_are(span.bytes, word) &&
           (length <= 16 || eight_bytes_are(span.bytes + 8, word + 8)) &&
           eight_bytes_are(span.bytes + length - 8, word + length - 8);
}

struct span span_trim(struct span span);

/* Takes the next item off a list with commas, without blanks. Empty when there is none left. */
struct span list_next(struct span *list);

static inline bool decimal_parse(struct span text, uint64_t *number)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned digit = (unsigned)text.bytes[i] - '0';
        if (digit > 9 || sum >= UINT64_MAX / 10)
            return false;
        sum = sum * 10 + digit;
    }
    *number = sum;
    return text.length > 0;
}

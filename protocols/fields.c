#include "protocols/fields.h"

bool field_read_line(struct field *field, struct span *lines)
{
    while (lines->length > 0) {
        uint8_t byte = lines->bytes[0];
        span_advance(lines, 1);
        if (byte == '\n')
            return true;
        if (!field->has_colon && byte == ':')
            field->has_colon = true;
        else if (field->has_colon && field->value_length < FIELD_VALUE_SIZE)
            field->value[field->value_length++] = byte;
        else if (!field->has_colon && field->name_length < FIELD_NAME_SIZE)
            field->name[field->name_length++] = byte;
    }
    return false;
}

static bool byte_is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

struct span span_trim(struct span span)
{
    while (span.length > 0 && byte_is_blank(span.bytes[span.length - 1]))
        span.length--;
    while (span.length > 0 && byte_is_blank(span.bytes[0]))
        span_advance(&span, 1);
    return span;
}

struct span list_next(struct span *list)
{
    const uint8_t *start = list->bytes;
    const uint8_t *end = start + list->length;
    while (start < end && (*start == ',' || byte_is_blank(*start)))
        start++;
    const uint8_t *stop = start;
    while (stop < end && *stop != ',')
        stop++;
    *list = (struct span){stop, (size_t)(end - stop)};
    while (stop > start && byte_is_blank(stop[-1]))
        stop--;
    return (struct span){start, (size_t)(stop - start)};
}

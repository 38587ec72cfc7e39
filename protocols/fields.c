#include "protocols/fields.h"

#include "protocols/grpc.h"

static uint8_t part_append(uint8_t *part, size_t length, size_t size, struct span piece)
{
    size_t added = piece.length < size - length ? piece.length : size - length;
    memcpy(part + length, piece.bytes, added);
    return (uint8_t)(length + added);
}

void field_add_name(struct field *field, struct span piece)
{
    field->name_length = part_append(field->name, field->name_length, FIELD_NAME_SIZE, piece);
}

void field_add_value(struct field *field, struct span piece)
{
    field->value_length = part_append(field->value, field->value_length, FIELD_VALUE_SIZE, piece);
}

void field_read_trailers(struct field *field, struct exchange *exchange, struct span lines)
{
    for (const uint8_t *at = lines.bytes; at < lines.bytes + lines.length; at++) {
        if (*at == '\n') {
            fields_take_trailer(exchange, field_name(field), field_value(field));
            field_clear(field);
        } else if (field->has_colon) {
            field_add_value(field, (struct span){at, 1});
        } else if (*at == ':') {
            field->has_colon = true;
        } else {
            field_add_name(field, (struct span){at, 1});
        }
    }
}

static bool byte_is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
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

bool decimal_parse(struct span text, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned digit = (unsigned)text.bytes[i] - '0';
        if (digit > 9 || *number >= UINT64_MAX / 10)
            return false;
        *number = *number * 10 + digit;
    }
    return text.length > 0;
}

bool fields_take_length(struct exchange *exchange, struct span value)
{
    struct span member = list_next(&value);
    do {
        uint64_t length = 0;
        if (!decimal_parse(member, &length) ||
            (exchange->length_rule == LENGTH_DECLARED && length != exchange->declared_bytes))
            return false;
        exchange->length_rule = LENGTH_DECLARED;
        exchange->declared_bytes = length;
    } while (value.length > 0 && (member = list_next(&value)).length > 0);
    return true;
}

void fields_take_coding(struct exchange *exchange, struct span coding)
{
    if (span_is(coding, "identity"))
        return;
    char *names = exchange->coding;
    size_t length = strlen(names);
    if (length > 0 && length < sizeof exchange->coding - 1)
        names[length++] = ',';
    for (size_t i = 0; i < coding.length && length < sizeof exchange->coding - 1; i++)
        names[length++] =
            (char)(coding.bytes[i] >= ' ' && coding.bytes[i] <= '~' ? coding.bytes[i] : '?');
}

void fields_take_header(struct exchange *exchange, struct span name, struct span value)
{
    if (span_is(name, "content-type"))
        grpc_take_type(exchange, value);
    else if (span_is(name, "content-encoding"))
        for (struct span coding; (coding = list_next(&value)).length > 0;)
            fields_take_coding(exchange, coding);
    else
        fields_take_trailer(exchange, name, value);
}

void fields_take_trailer(struct exchange *exchange, struct span name, struct span value)
{
    if (span_is(name, "grpc-status"))
        grpc_take_status(exchange, value);
}

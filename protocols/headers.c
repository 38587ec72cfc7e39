#include "protocols/headers.h"

#include "protocols/grpc.h"

bool headers_take_lengths(struct exchange *exchange, struct span value)
{
    struct span item = list_next(&value);
    do {
        uint64_t length = 0;
        if (!decimal_parse(item, &length) ||
            (exchange->length_rule == LENGTH_DECLARED && length != exchange->declared_bytes))
            return false;
        exchange->length_rule = LENGTH_DECLARED;
        exchange->declared_bytes = length;
    } while (value.length > 0 && (item = list_next(&value)).length > 0);
    return true;
}

void headers_take_coding(struct exchange *exchange, struct span coding)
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

void headers_take(struct exchange *exchange, enum header_kind kind, struct span value)
{
    if (kind == HEADER_CONTENT_TYPE)
        grpc_take_type(exchange, value);
    else if (kind == HEADER_GRPC_STATUS)
        grpc_take_status(exchange, value);
    else if (kind == HEADER_CONTENT_ENCODING)
        for (struct span coding; (coding = list_next(&value)).length > 0;)
            headers_take_coding(exchange, coding);
}

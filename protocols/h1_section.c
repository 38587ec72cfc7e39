#include "protocols/h1_section.h"

#include <stdlib.h>

#include "protocols/fields.h"
#include "protocols/prepared.h"

bool h1_section_add(struct h1_section *section, struct span piece)
{
    size_t length = section->length + piece.length;
    if (length >= section->capacity) {
        uint8_t *larger = realloc(section->bytes, 2 * length + 1);
        if (!larger)
            return false;
        section->bytes = larger;
        section->capacity = (uint32_t)(2 * length + 1);
    }
    memcpy(section->bytes + section->length, piece.bytes, piece.length);
    section->length = (uint32_t)length;
    return true;
}

/* Takes a line off the text, without outer blanks. The line breaks of a folded one become spaces
 * (RFC 9112, 5.2). */
static struct span line_next(uint8_t **text, const uint8_t *end)
{
    uint8_t *start = *text, *at = start;
    for (; at < end; at++) {
        if (*at != '\n')
            continue;
        bool is_empty = at == start || (at == start + 1 && *start == '\r');
        if (is_empty || at + 1 == end || (at[1] != ' ' && at[1] != '\t'))
            break;
        *at = ' ';
        if (at[-1] == '\r')
            at[-1] = ' ';
    }
    *text = at + (at < end);
    return span_trim((struct span){start, (size_t)(at - start)});
}

void h1_section_show(struct h1_section *section, struct exchange *exchange, bool is_trailer)
{
    uint8_t *text = section->bytes;
    const uint8_t *end = text + section->length;
    section->length = 0;
    /* Passes the status line, which empty lines may precede. */
    while (!is_trailer && text < end && line_next(&text, end).length == 0)
        continue;
    for (struct span line; (line = line_next(&text, end)).length > 0;) {
        const uint8_t *colon = memchr(line.bytes, ':', line.length);
        if (!colon)
            continue;
        struct span name = {line.bytes, (size_t)(colon - line.bytes)};
        struct span value = {colon + 1, line.length - name.length - 1};
        exchange->message->sink.on_field(exchange, is_trailer, name, span_trim(value));
    }
}

#include "compare/report/write/layout.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios/base/memory.h"

/* How much of a `line` that is too long goes in `width` bytes: whole words if there are any, and
 * whole characters in any case. */
static size_t break_at(const char *line, size_t width)
{
    for (size_t at = width; at > width / 2; at--)
        if (line[at] == ' ')
            return at;
    while (((unsigned char)line[width] & 0xc0) == 0x80)
        width--;
    return width;
}

static void layout_wrap(struct text *out, size_t indent, const char *rest)
{
    size_t width = LAYOUT_COLUMNS;
    for (;;) {
        size_t taken = strnlen(rest, width + 1);
        if (taken > width)
            taken = break_at(rest, width);
        size_t shown = taken;
        while (shown > 0 && rest[shown - 1] == ' ')
            shown--;
        text_append(out, rest, shown);
        text_add(out, "\n");
        rest += taken + strspn(rest + taken, " ");
        if (!*rest)
            return;
        text_format(out, "%*s", (int)indent, "");
        width = LAYOUT_COLUMNS - indent;
    }
}

void layout_line(struct text *out, size_t indent, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    char *raw = memory_allocate((size_t)length + 1, 1);
    va_start(arguments, format);
    vsnprintf(raw, (size_t)length + 1, format, arguments);
    va_end(arguments);
    struct text printable = {0};
    text_add_printable(&printable, raw, (size_t)length);
    layout_wrap(out, indent, text_string(&printable));
    text_free(&printable);
    free(raw);
}

void layout_quote(struct text *out, const char *lines, size_t most)
{
    const char *end = lines + strlen(lines);
    while (end > lines && end[-1] == '\n')
        end--;
    const char *start = end;
    while (start > lines && !(start[-1] == '\n' && --most == 0))
        start--;
    while (start < end) {
        size_t length = strcspn(start, "\n");
        size_t shown = length - (length > 0 && start[length - 1] == '\r');
        layout_line(out, 6, "    | %.*s", (int)shown, start);
        start += length + (start[length] != '\0');
    }
}

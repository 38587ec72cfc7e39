#include "compare/report/write/html/markup.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

static void line_escape(struct text *out, const char *line, size_t length)
{
    struct text printable = {0};
    text_add_printable(&printable, line, length);
    for (const char *rest = text_string(&printable); *rest;) {
        size_t plain = strcspn(rest, "<>&\"'");
        text_append(out, rest, plain);
        rest += plain;
        if (*rest)
            text_format(out, "&#%d;", *rest++);
    }
    text_free(&printable);
}

static void string_escape(struct text *out, const char *string)
{
    while (string && *string) {
        size_t length = strcspn(string, "\n\t");
        line_escape(out, string, length);
        string += length;
        if (*string)
            text_append(out, string++, 1);
    }
}

void markup(struct text *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *mark; (mark = strchr(format, '%'));) {
        text_append(out, format, (size_t)(mark - format));
        const char *kind = mark + 1 + strspn(mark + 1, ".2z");
        if (*kind == 's') {
            string_escape(out, va_arg(arguments, const char *));
        } else if (*kind == 'u') {
            text_format(out, "%zu", va_arg(arguments, size_t));
        } else if (*kind == 'f') {
            double number = va_arg(arguments, double);
            text_format(out, "%.2f", isfinite(number) ? number : 0);
        } else {
            text_add(out, "%");
        }
        format = kind + 1;
    }
    text_add(out, format);
    va_end(arguments);
}

#include "compare/report/html/markup.h"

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

void markup_section(struct text *out, const char *title, const char *note, struct text *body)
{
    if (body->length) {
        markup(out, "<section><h2>%s</h2>\n", title);
        if (note)
            markup(out, "<p class='note'>%s</p>\n", note);
        text_format(out, "%s</section>\n", body->bytes);
    }
    text_free(body);
}

void markup_fact(struct text *out, const char *term, const char *value)
{
    if (value && *value)
        markup(out, "<div><dt>%s</dt><dd>%s</dd></div>\n", term, value);
}

const char *tone_class(enum tone tone)
{
    static const char *const classes[] = {"plain", "good", "unsure", "void", "bad"};
    return classes[tone];
}

void markup_badge(struct text *out, enum tone tone, const char *word)
{
    static const char *const signs[] = {"", "\u2713 ", "? ", "! ", "\u2715 "};
    markup(out, "<span class='badge %s'><span aria-hidden='true'>%s</span>%s</span>",
           tone_class(tone), signs[tone], word);
}

static void cell_close(const struct rows *grid)
{
    text_add(grid->out, grid->column ? "</td>" : "</th>");
    text_add(grid->out, grid->column + 1 == grid->count ? "</tr>\n" : "");
}

void grid_next(struct rows *grid)
{
    if (grid->cells) {
        cell_close(grid);
        grid->column = grid->column + 1 < grid->count ? grid->column + 1 : 0;
    } else {
        markup(grid->out, "<div class='table'><table><thead><tr>");
        for (size_t i = 0; i < grid->count; i++)
            markup(grid->out, "<th scope='col'>%s</th>", grid->headings[i]);
        markup(grid->out, "</tr></thead><tbody>\n");
    }
    grid->cells++;
    if (grid->column) {
        markup(grid->out, "<td data-heading='%s'>", grid->headings[grid->column]);
    } else {
        markup(grid->out, "<tr><th scope='row'>");
    }
}

void grid_cell(struct rows *grid, const char *text)
{
    grid_next(grid);
    markup(grid->out, "%s", text);
}

void grid_end(struct rows *grid)
{
    if (grid->cells == 0)
        return;
    cell_close(grid);
    markup(grid->out, "</tbody></table></div>\n");
}

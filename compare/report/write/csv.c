#include <string.h>

#include "compare/report/write/writers.h"

/* A spreadsheet runs a cell that starts like a formula, even a quoted one. */
static void words_write(const char *words, struct text *out)
{
    struct text printable = {0};
    text_add_printable(&printable, words, strlen(words));
    const char *at = text_string(&printable);
    char first = at[strspn(at, " \t")];
    text_add(out, first && strchr("=+-@", first) ? "\"'" : "\"");
    for (; *at; at++)
        text_append(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    text_add(out, "\"");
    text_free(&printable);
}

void write_csv(const struct report *report, struct text *out)
{
    const struct sheet *sheet = &report->sheet;
    for (size_t i = 0; i < sheet->field_count; i++) {
        if (sheet->fields[i].is_bare)
            text_add(out, sheet->fields[i].text);
        else
            words_write(sheet->fields[i].text, out);
        text_add(out, (i + 1) % sheet->column_count ? "," : sheet->line_end);
    }
}

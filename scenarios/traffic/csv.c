/* CSV as RFC 4180 has it, and as spreadsheets and people save it. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "scenarios/traffic/table.h"

enum {
    HEADER_LINE_MAX = 100
};

struct cursor {
    const char *at;
    unsigned line;
    char separator;
};

struct row {
    struct text bytes; /* the cells, each with a NUL after it */
    size_t starts[TABLE_COLUMNS_MAX + 1];
    size_t count;
    size_t filled; /* the cells up to the last that is not empty */
    unsigned line;
    const char *fault;
};

static const char no_break_space[] = "\xc2\xa0";

static const char *row_cell(const struct row *row, size_t index)
{
    return row->bytes.bytes + row->starts[index];
}

static size_t padding_length(const char *at, char separator)
{
    if (*at == ' ' || (*at == '\t' && separator != '\t'))
        return 1;
    return at[0] == no_break_space[0] && at[1] == no_break_space[1] ? 2 : 0;
}

static void cursor_skip_padding(struct cursor *cursor)
{
    for (size_t length; (length = padding_length(cursor->at, cursor->separator));)
        cursor->at += length;
}

static bool cursor_ends_cell(const struct cursor *cursor)
{
    return !*cursor->at || line_end_length(cursor->at) || *cursor->at == cursor->separator;
}

static void cell_read_plain(struct cursor *cursor, struct row *row)
{
    const char *start = cursor->at;
    const char *end = start;
    while (!cursor_ends_cell(cursor)) {
        end = ++cursor->at;
        cursor_skip_padding(cursor);
    }
    text_append(&row->bytes, start, (size_t)(end - start));
}

static void cell_read_quoted(struct cursor *cursor, struct row *row)
{
    const char *at = cursor->at + 1;
    for (; *at && (at[0] != '"' || at[1] == '"'); at += *at == '"' ? 2 : 1) {
        cursor->line += line_end_length(at) == 1;
        text_append(&row->bytes, at, 1);
    }
    cursor->at = *at ? at + 1 : at;
    cursor_skip_padding(cursor);
    if (!*at)
        row->fault = "a quote is never closed";
    else if (!cursor_ends_cell(cursor))
        row->fault = "text follows a closing quote; write a quote inside a cell as \"\"";
}

static void row_read(struct cursor *cursor, struct row *row)
{
    row->bytes.length = row->count = row->filled = 0;
    row->line = cursor->line;
    row->fault = NULL;
    for (bool goes_on = true; goes_on && !row->fault;) {
        size_t start = row->starts[row->count++] = row->bytes.length;
        cursor_skip_padding(cursor);
        (*cursor->at == '"' ? cell_read_quoted : cell_read_plain)(cursor, row);
        if (row->bytes.length > start)
            row->filled = row->count;
        text_append(&row->bytes, "", 1);
        goes_on = *cursor->at == cursor->separator;
        size_t end_length = line_end_length(cursor->at);
        cursor->line += end_length > 0;
        cursor->at += goes_on ? 1 : end_length;
        if (goes_on && row->count == TABLE_COLUMNS_MAX)
            row->fault = "a row can have at most 1000 cells";
    }
    row->starts[row->count] = row->bytes.length;
}

static bool row_names(const struct row *row, const char *column)
{
    for (size_t i = 0; i < row->filled; i++)
        if (strcasecmp(row_cell(row, i), column) == 0)
            return true;
    return false;
}

static const char separators[] = {',', ';', '\t', '|'};

/* Where a file's rows begin, and what was passed over on the way there. */
struct start {
    struct cursor cursor;
    bool has_header;
    unsigned skipped_line; /* of the last row above with as many cells as the header */
    unsigned rejected_header_line;
};

static struct cursor cursor_next_line(struct cursor cursor)
{
    const char *end = cursor.at + strcspn(cursor.at, "\r\n");
    return (struct cursor){end + line_end_length(end), cursor.line + 1, cursor.separator};
}

/* The row at `cursor`, which stays where it is. */
static void row_peek(struct cursor cursor, struct row *row)
{
    row_read(&cursor, row);
}

static unsigned full_row_find(const char *text, struct cursor header, struct row *row)
{
    row_peek(header, row);
    size_t filled = row->filled;
    unsigned found = 0;
    for (struct cursor above = {text, 1, header.separator}; above.at < header.at;
         above = cursor_next_line(above)) {
        row_peek(above, row);
        if (filled > 1 && row->filled == filled)
            found = above.line;
    }
    return found;
}

/* The first row that names the column, split by whichever separator gives it the most cells.
 * Failing that, the widest row. A row does not count if the two above it have as many cells:
 * one could be a title, but two are a header and its data. */
static struct start header_find(const char *text, const char *column, struct row *row)
{
    size_t filled_above[COUNT_OF(separators)] = {0}, alike_above[COUNT_OF(separators)] = {0};
    struct start best = {.cursor = {text, 1, ','}, .has_header = true};
    size_t best_score = 0;
    for (struct cursor at = best.cursor;
         *at.at && at.line <= HEADER_LINE_MAX && best_score <= TABLE_COLUMNS_MAX;
         at = cursor_next_line(at)) {
        for (size_t i = 0; i < COUNT_OF(separators); i++) {
            at.separator = separators[i];
            row_peek(at, row);
            bool is_alike = row->filled > 1 && row->filled == filled_above[i];
            alike_above[i] = is_alike ? alike_above[i] + 1 : 0;
            filled_above[i] = row->filled;
            size_t score = row->count;
            if (row_names(row, column) && alike_above[i] < 2)
                score += TABLE_COLUMNS_MAX;
            else if (row_names(row, column) && !best.rejected_header_line)
                best.rejected_header_line = at.line;
            if (!row->fault && row->filled && score > best_score) {
                best.cursor = at;
                best_score = score;
            }
        }
    }
    if (best_score > TABLE_COLUMNS_MAX)
        best.skipped_line = full_row_find(text, best.cursor, row);
    return best;
}

/* The first row that is not blank, split by whichever separator gives it the most cells. */
static struct cursor first_row_find(const char *text, struct row *row)
{
    struct cursor best = {text, 1, ','};
    if (strncmp(text, "sep=", 4) == 0 && strcspn(text, "\r\n") == strlen("sep=,")) /* Excel's */
        best = cursor_next_line(best);
    while (*best.at && strspn(best.at, ",;\t| ") == strcspn(best.at, "\r\n"))
        best = cursor_next_line(best);
    size_t most = 0;
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        row_peek((struct cursor){best.at, best.line, separators[i]}, row);
        if (!row->fault && row->count > most) {
            best.separator = separators[i];
            most = row->count;
        }
    }
    return best;
}

/* 0 unless all of `text` is a number that a column can have. */
static size_t column_number(const char *text)
{
    bool is_number = *text != '0' && !text[strspn(text, "0123456789")];
    unsigned long number = is_number ? strtoul(text, NULL, 10) : 0;
    return number <= TABLE_COLUMNS_MAX ? number : 0;
}

/* A header may name its columns by numbers: 0,1,2 or size,10,100. But in 1,alice the 1 is data. */
static bool row_has_number_for_name(const struct row *row, const char *column)
{
    size_t number = column_number(column);
    if (number > row->count || strcmp(row_cell(row, number - 1), column) != 0)
        return row_names(row, column);
    for (size_t i = 0; i < row->count; i++)
        if (column_number(row_cell(row, i)) != i + 1)
            return false;
    return row->count > 1;
}

static struct start start_find(const char *text, const char *column, struct row *row)
{
    struct start named = header_find(text, column, row);
    if (!column_number(column))
        return named;
    struct cursor first = first_row_find(text, row);
    row_peek(named.cursor, row);
    size_t named_count = row->count;
    row_peek(first, row);
    /* Only below a narrower title can a later row be the header. */
    if (row->count < named_count)
        row_peek(named.cursor, row);
    return row_has_number_for_name(row, column) ? named : (struct start){.cursor = first};
}

static bool row_repeats_header(const struct row *row, const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(row_cell(row, i), table->columns[i].name) != 0)
            return false;
    return true;
}

static bool row_check(const struct row *row, const struct table *table, struct error *error)
{
    if (row->fault)
        return error_set(error, "%s", row->fault);
    const char *model = table->has_header ? "header" : "first row";
    if (row->filled > table->column_count)
        return error_set(error,
                         "the row has %zu cells but the %s has %zu; quote a cell that holds the "
                         "separator",
                         row->filled, model, table->column_count);
    if (row->count < table->column_count)
        return error_set(error, "the row has only %zu of the %s's %zu cells", row->count, model,
                         table->column_count);
    return !table->has_header || !row_repeats_header(row, table) ||
           error_set(error, "the header is repeated; remove it");
}

static void columns_name(struct table *table, const struct row *row, struct arena *arena)
{
    table->column_count = table->has_header ? row->filled : row->count;
    table->columns = arena_allocate(arena, table->column_count, sizeof *table->columns);
    for (size_t i = 0; i < table->column_count; i++)
        table->columns[i].name = table->has_header ? arena_string(arena, row_cell(row, i))
                                                   : arena_format(arena, "%zu", i + 1);
}

static bool rows_read(struct table_builder *builder, struct cursor cursor, struct row *row,
                      struct arena *arena, struct error *error)
{
    struct table *table = builder->table;
    struct cursor first = cursor;
    row_read(&cursor, row);
    if (row->fault || !row->filled)
        return error_set(error, "%s", row->fault ? row->fault : "the file has no rows");
    columns_name(table, row, arena);
    if (!table->has_header)
        cursor = first;
    while (*cursor.at) {
        row_read(&cursor, row);
        if (!row->filled && !row->fault)
            continue;
        if (!row_check(row, table, error))
            return false;
        for (size_t i = 0; i < table->column_count; i++)
            table_add_cell(builder, row_cell(row, i), row->starts[i + 1] - row->starts[i] - 1,
                           row->line);
    }
    row->line = first.line;
    return builder->cell_count > 0 || error_set(error, "there are no rows below the header");
}

/* Some column has a word in the first row, above a number or a path in the second. */
static bool table_seems_to_have_header(const struct table *table)
{
    const uint32_t *first = table->offsets, *second = first + table->column_count;
    for (size_t i = 0; table->row_count > 1 && i < table->column_count; i++) {
        unsigned char above = (unsigned char)table->bytes[first[i]];
        unsigned char below = (unsigned char)table->bytes[second[i]];
        if (first[i] < first[i + 1] && second[i] < second[i + 1] && isalpha(above) &&
            (isdigit(below) || below == '/'))
            return true;
    }
    return false;
}

/* Warns if another row could have been the header. */
static void start_warn(const struct start *start, const struct table *table, const char *column,
                       struct problems *problems)
{
    struct place place = {table->path, start->cursor.line, 0};
    if (start->skipped_line)
        problems_warn(problems, place,
                      "this row is taken for the header, so line %u, which has as many cells, is "
                      "skipped as a title",
                      start->skipped_line);
    if (start->has_header && column_number(column) && column_number(column) <= table->column_count)
        problems_warn(problems, place,
                      "this row is taken for the header, since a cell of it is %s; if it is data, "
                      "add a header and use its names",
                      column);
    if (!start->has_header && table_seems_to_have_header(table))
        problems_warn(problems, place,
                      "this row looks like a header, but with columns by number it is sent as "
                      "data; to skip it, use its names");
}

struct table *csv_read(const char *path, const char *column, struct arena *arena,
                       struct problems *problems)
{
    struct table *table = arena_allocate(arena, 1, sizeof *table);
    struct table_builder builder = {.table = table};
    struct text text = {0};
    struct row row = {0};
    struct start start = {0};
    struct error error;
    table->path = path;
    bool is_read = table_text_read(path, &text, problems);
    if (is_read) {
        start = start_find(text.bytes, column, &row);
        table->has_header = start.has_header;
        table->rejected_header_line = start.rejected_header_line;
        is_read = rows_read(&builder, start.cursor, &row, arena, &error);
        if (!is_read)
            problems_add(problems, (struct place){path, row.line, 0}, "%s", error.message);
    }
    text_free(&text);
    text_free(&row.bytes);
    table_finish(&builder, is_read, arena);
    if (is_read)
        start_warn(&start, table, column, problems);
    return table;
}

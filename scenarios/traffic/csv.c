/* CSV as RFC 4180 has it, and as spreadsheets and people save it. */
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
    return !*cursor->at || *cursor->at == '\n' || *cursor->at == cursor->separator;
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
        cursor->line += *at == '\n';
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
        cursor->line += *cursor->at == '\n';
        cursor->at += *cursor->at != '\0';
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

/* The first row that names the column, split by whichever separator gives it the most cells.
 * Failing that, the widest row, whose names then help to explain what is missing. A row directly
 * below one that is as full is data, whatever its cells say. */
static struct cursor header_find(const char *text, const char *column, struct row *row)
{
    static const char separators[] = {',', ';', '\t', '|'};
    size_t filled_above[COUNT_OF(separators)] = {0};
    struct cursor best = {text, 1, ','};
    size_t best_score = 0;
    const char *at = text;
    for (unsigned line = 1; at && line <= HEADER_LINE_MAX && best_score <= TABLE_COLUMNS_MAX;
         line++) {
        for (size_t i = 0; i < COUNT_OF(separators); i++) {
            struct cursor cursor = {at, line, separators[i]};
            row_read(&cursor, row);
            bool is_data = row->filled > 1 && row->filled == filled_above[i];
            filled_above[i] = row->filled;
            size_t score =
                row->count + (!is_data && row_names(row, column) ? TABLE_COLUMNS_MAX : 0);
            if (!row->fault && row->filled && score > best_score) {
                best = (struct cursor){at, line, separators[i]};
                best_score = score;
            }
        }
        at = strchr(at, '\n');
        at = at ? at + 1 : NULL;
    }
    return best;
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
    if (row->filled > table->column_count)
        return error_set(error,
                         "the row has %zu cells but the header has %zu; quote a cell that holds "
                         "the separator",
                         row->filled, table->column_count);
    if (row->count < table->column_count)
        return error_set(error, "the row has only %zu of the header's %zu cells", row->count,
                         table->column_count);
    return !row_repeats_header(row, table) || error_set(error, "the header is repeated; remove it");
}

static bool rows_read(struct table_builder *builder, struct cursor cursor, struct row *row,
                      struct arena *arena, struct error *error)
{
    struct table *table = builder->table;
    row_read(&cursor, row);
    if (row->fault || !row->filled)
        return error_set(error, "%s", row->fault ? row->fault : "there is no header row");
    unsigned header_line = row->line;
    table->column_count = row->filled;
    table->columns = arena_allocate(arena, row->filled, sizeof *table->columns);
    for (size_t i = 0; i < row->filled; i++)
        table->columns[i].name = arena_string(arena, row_cell(row, i));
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
    row->line = header_line;
    return builder->cell_count > 0 || error_set(error, "there are no rows below the header");
}

struct table *csv_read(const char *path, const char *column, struct arena *arena,
                       struct problems *problems)
{
    struct table_builder builder = {.table = arena_allocate(arena, 1, sizeof *builder.table)};
    struct text text = {0};
    struct row row = {0};
    struct error error;
    builder.table->path = path;
    bool is_read = table_text_read(path, &text, problems);
    if (is_read) {
        is_read = rows_read(&builder, header_find(text.bytes, column, &row), &row, arena, &error);
        if (!is_read)
            problems_add(problems, (struct place){path, row.line, 0}, "%s", error.message);
    }
    text_free(&text);
    text_free(&row.bytes);
    table_finish(&builder, is_read, arena);
    return builder.table;
}

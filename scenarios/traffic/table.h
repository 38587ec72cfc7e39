/* Rows of text from a file: a CSV file's cells, or a list's paths. Immutable once it is read. */
#pragma once

#include <stdint.h>

#include "scenarios/input/problems.h"
#include "scenarios/url.h"

enum {
    TABLE_MAX_MIB = 512,
    TABLE_COLUMNS_MAX = 1000,
    LINE_LIST_KEPT = 5
};

/* The lines of a file on which something was seen. */
struct line_list {
    size_t count;
    unsigned lines[LINE_LIST_KEPT]; /* the first ones */
};

struct column {
    const char *name; /* in a file with no header, its number from 1 */
    size_t longest_bytes;
    uint64_t hash;      /* of the cells, however the file spelled them */
    bool needs_escapes; /* some cell is not fit for a path as it is */
    bool is_json;       /* table_find_non_json() has found every cell to be one value */
    struct line_list empty, controls; /* cells that are empty; that cannot be in a header */
    struct line_list paths, urls;     /* cells that start with a slash; with http:// or https:// */
};

struct table {
    const char *path;
    bool is_list, has_header;
    unsigned rejected_header_line; /* a row with the column's name that was taken for data */
    struct column *columns;
    size_t column_count;
    size_t row_count; /* at least 1; 0 if the file was refused */
    const char *bytes;
    const uint32_t *offsets; /* where each cell starts, row by row, and where the last ends */
    const unsigned *lines;   /* where each row starts in the file */
    struct url origin;       /* of a list's full URLs; no host if it has none */
    struct table *next;      /* among those that an invocation has read */
};

/* These never return NULL: a file that is refused adds problems, and gives a table of no rows.
 * A CSV file's header is the first row that names `column`; if that is a column's number, it has
 * none. No message quotes the file, which may hold secrets. */
struct table *csv_read(const char *path, const char *column, struct arena *arena,
                       struct problems *problems);
struct table *url_list_read(const char *path, struct arena *arena, struct problems *problems);

void line_list_add(struct line_list *line_list, unsigned line);

/* "line 2", or "lines 2, 3, 5, 8, 13 and 40 more". */
struct hint line_list_text(const struct line_list *line_list);

/* How many columns have this name, in any case; an exact match beats the others. */
size_t table_find(const struct table *table, const char *name, size_t *column);

/* The line of the first cell of a column that is not exactly one JSON value; 0 if all are. */
unsigned table_find_non_json(const struct table *table, size_t column);

/* ---- For the readers ---- */

/* A file as UTF-8 with no NUL, and its own line ends. The caller frees `text` in any case. */
MUST_CHECK bool table_text_read(const char *path, struct text *text, struct problems *problems);

/* Of CRLF, LF or CR; 0 if `at` is at none of them. */
static inline size_t line_end_length(const char *at)
{
    if (at[0] == '\r')
        return at[1] == '\n' ? 2 : 1;
    return at[0] == '\n';
}

struct table_builder {
    struct table *table; /* with its columns */
    struct text bytes, offsets, lines;
    size_t cell_count;
};

/* A NUL follows `bytes`. */
void table_add_cell(struct table_builder *builder, const char *bytes, size_t length, unsigned line);

/* Moves the cells into the table if they are to be kept, and frees the builder. */
void table_finish(struct table_builder *builder, bool is_kept, struct arena *arena);

/* RFC 3986, 2.3. */
static inline bool byte_is_unreserved(unsigned char byte)
{
    return (unsigned)(byte | 0x20) - 'a' < 26 || (unsigned)byte - '0' < 10 || byte == '-' ||
           byte == '.' || byte == '_' || byte == '~';
}

static inline bool byte_breaks_header(unsigned char byte)
{
    return (byte < 0x20 && byte != '\t') || byte == 0x7f;
}

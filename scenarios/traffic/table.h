/* Rows of text from a file: a CSV file's cells, or a list's paths. Immutable once it is read. */
#pragma once

#include <stdint.h>

#include "scenarios/input/problems.h"
#include "scenarios/url.h"

enum {
    TABLE_MAX_MIB = 512,
    TABLE_COLUMNS_MAX = 1000
};

struct column {
    const char *name;
    size_t longest_bytes;
    uint64_t hash;         /* of the cells, however the file spelled them */
    bool needs_escapes;    /* some cell is not fit for a path as it is */
    unsigned control_line; /* of the first cell that cannot be in a header; 0 if all can */
};

struct table {
    const char *path;
    bool is_list;
    struct column *columns;
    size_t column_count;
    size_t row_count; /* at least 1; 0 if the file was refused */
    const char *bytes;
    const uint32_t *offsets; /* where each cell starts, row by row, and where the last ends */
    struct url origin;       /* of a list's full URLs; no host if it has none */
    struct table *next;      /* among those that an invocation has read */
};

/* These never return NULL: a file that is refused adds problems, and gives a table of no rows.
 * A CSV file's header is the first row that names `column`. */
struct table *csv_read(const char *path, const char *column, struct arena *arena,
                       struct problems *problems);
struct table *url_list_read(const char *path, struct arena *arena, struct problems *problems);

/* How many columns have this name, in any case; an exact match beats the others. */
size_t table_find(const struct table *table, const char *name, size_t *column);

/* ---- For the readers ---- */

/* A file as UTF-8 with \n for line ends and no NUL. The caller frees `text` in any case. */
MUST_CHECK bool table_text_read(const char *path, struct text *text, struct problems *problems);

struct table_builder {
    struct table *table; /* with its columns */
    struct text bytes, offsets;
    size_t cell_count;
};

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

/* A path, a header's value or a body with placeholders such as ${seq}: parsed once, rendered often.
 */
#pragma once

#include <string.h>

#include "scenarios/journey.h"
#include "scenarios/traffic/table.h"

enum {
    TEMPLATE_MAX_BYTES = 1 << 20 /* rendered, of one that varies */
};

/* Where the text goes, which decides how values are escaped. */
enum template_use {
    USE_PATH,
    USE_HEADER,
    USE_BODY,
    USE_JSON_BODY,
    USE_FORM_BODY
};

enum escape {
    ESCAPE_NONE,
    ESCAPE_PERCENT,
    ESCAPE_TARGET, /* percent-encodes only what cannot be in a path and query */
    ESCAPE_JSON,
    ESCAPE_JSON_VALUE /* of a variable: in quotes, unless it is JSON already */
};

enum placeholder_kind {
    PLACEHOLDER_NONE,
    PLACEHOLDER_SEQ,
    PLACEHOLDER_RANDOM,
    PLACEHOLDER_UUID,
    PLACEHOLDER_CELL,
    PLACEHOLDER_VARIABLE
};

/* Fixed text, and the placeholder after it. */
struct piece {
    const char *text;
    size_t length;
    enum placeholder_kind kind;
    enum escape escape;
    uint64_t stream;       /* of randomness; no two placeholders of a request share one */
    uint64_t first, count; /* of a range */
    const struct table *table;
    size_t column;     /* or the variable */
    bool shares_slash; /* the path's first slash precedes it, so a cell's own is skipped */
};

/* The last piece, and only that, has no placeholder. */
struct template
{
    struct piece *pieces;
    size_t piece_count;
    size_t max_bytes; /* without the values of variables */
};

/* What parsing a template needs. */
struct template_source {
    struct arena *arena;
    struct strings *secrets; /* gets the values of ${env:NAME} */
    /* The data file, which should have this column; NULL if there is none. */
    const struct table *(*table_get)(void *owner, const char *column);
    void *owner;
    struct problems *problems; /* gets warnings */
    /* Finds a variable that has been captured by then, and notes its `uses`. May be NULL. */
    bool (*variable_find)(void *owner, const char *name, unsigned uses, size_t *variable,
                          struct error *error);
};

/* `part` is a number that no other template of the request has. NULL on failure. */
const struct template *template_parse(const char *text, size_t length, enum template_use use,
                                      uint32_t part, const struct template_source *source,
                                      struct error *error);

/* A path that is each row of a list in turn. */
const struct template *template_of_list(const struct table *list, struct arena *arena);

/* What `template` gives, or `text` if that is NULL; then `joint`, and a variable as it is. */
const struct template *template_with_variable(const struct template *template, const char *text,
                                              const char *joint, size_t variable,
                                              struct arena *arena);

/* Whether it has a placeholder. If not, its only piece holds all its text, with a NUL after. */
static inline bool template_varies(const struct template *template)
{
    return template->piece_count > 1;
}

/* The value of a variable. */
struct captured {
    const char *bytes;
    uint32_t length;
    bool is_json; /* it is a number, true, false, an object or an array */
};

/* The numbers from which one request's placeholders are filled in. */
struct draw {
    uint64_t index; /* in its phase, which picks the row */
    uint64_t seq;
    uint64_t key;                  /* its own randomness */
    const struct captured *values; /* by variable */
};

/* The most that the values of its variables take. `template` may be NULL. */
size_t template_surplus_bytes(const struct template *template, const struct captured *values);

/* Appends what it gives, or `text` if it is NULL. */
void template_append(const struct template *template, const char *text, const struct draw *draw,
                     struct text *out);

/* Writes at most `max_bytes` and its surplus, and returns their end. Allocates nothing. */
uint8_t *template_render(const struct template *template, const struct draw *draw, uint8_t *out);

/* Writes at most escape_growth() bytes for each one, and returns their end. */
uint8_t *escape_write(enum escape escape, const char *bytes, size_t length, uint8_t *out);

static inline size_t escape_growth(enum escape escape)
{
    if (escape == ESCAPE_NONE)
        return 1;
    return escape >= ESCAPE_JSON ? strlen("\\u0000") : strlen("%00");
}

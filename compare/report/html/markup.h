/* Writes markup in which every string stays text. What it writes is well-formed as XML too. */
#pragma once

#include "scenarios/base/text.h"

/* Like text_format(), but only the format is markup: each string is escaped, for an element or a
 * quoted attribute, and NULL is empty. The conversions are %s, %zu, %.2f and %%. */
void markup(struct text *out, const char *format, ...) PRINTF_LIKE(2);

/* Writes the markup in `body` under a heading and a note (or NULL), unless it is empty, and
 * empties it. */
void markup_section(struct text *out, const char *title, const char *note, struct text *body);

/* A term and its value, in a <dl>; nothing if there is no value. */
void markup_fact(struct text *out, const char *term, const char *value);

enum tone {
    TONE_PLAIN,
    TONE_GOOD,
    TONE_UNSURE,
    TONE_VOID,
    TONE_BAD
};

/* The class that gives an element the tone's colours. */
const char *tone_class(enum tone tone);

/* A word on a ground of its tone, behind a sign that says the same as the colour. */
void markup_badge(struct text *out, enum tone tone, const char *word);

/* On a narrow screen each row folds into a block, so every cell carries its column's heading. */
struct rows {
    struct text *out;
    const char *const *headings;
    size_t count;
    size_t cells;  /* so far; a table without any is left out */
    size_t column; /* of the open cell */
};

/* Begins the next cell, in a new row if need be, for the caller to fill with markup. */
void grid_next(struct rows *grid);
void grid_cell(struct rows *grid, const char *text);
void grid_end(struct rows *grid);

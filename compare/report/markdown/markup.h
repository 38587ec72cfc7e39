/* Anyone's text in Markdown. It stays text: no markup, HTML, links, mentions or emoji. */
#pragma once

#include "scenarios/base/text.h"

/* Within a line or a cell, but not at the start of a line, where "-" or "1." would be markup. */
void markdown_add(struct text *out, const char *string);

/* Trusted markup, then the text, then trusted markup. Nothing if `string` is NULL or empty. */
void markdown_wrap(struct text *out, const char *before, const char *string, const char *after);

/* A row of a table. */
void markdown_row(struct text *out, const char *const *cells, size_t count);

/* A blank line, and the lines in a fence that none of them can close. */
void markdown_fence(struct text *out, const char *language, const char *lines);

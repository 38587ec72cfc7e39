/* Lines for a terminal. Whatever goes through here is made printable, so it may be anyone's. */
#pragma once

#include "scenarios/base/text.h"

enum {
    LAYOUT_COLUMNS = 100
};

/* A paragraph that wraps at LAYOUT_COLUMNS; its later lines are indented by `indent`. */
void layout_line(struct text *out, size_t indent, const char *format, ...) PRINTF_LIKE(3);

/* The last `most` lines of a log, each behind a bar. */
void layout_quote(struct text *out, const char *lines, size_t most);

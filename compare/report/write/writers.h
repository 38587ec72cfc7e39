/* The formats that are made from the model. Each appends to `out`, and writes all that it is given:
 * block_select() has already removed what is not for its medium. */
#pragma once

#include "compare/report/model/model.h"

/* For a terminal. */
void write_text(const struct report *report, struct text *out);

/* In GitHub's dialect. */
void write_markdown(const struct report *report, struct text *out);

/* One page that needs no script and no other file. */
void write_html(const struct report *report, struct text *out);

/* The suites, by the schema of Jenkins's xUnit plugin. */
void write_junit(const struct report *report, struct text *out);

/* The sheet, by RFC 4180. */
void write_csv(const struct report *report, struct text *out);

/* Writes markup in which every string stays text. What it writes is well-formed as XML too. */
#pragma once

#include "scenarios/base/text.h"

/* Like text_format(), but only the format is markup: each string is escaped, for an element or a
 * quoted attribute, and NULL is empty. The conversions are %s, %zu, %.2f and %%. */
void markup(struct text *out, const char *format, ...) PRINTF_LIKE(2);

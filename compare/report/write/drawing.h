/* Intervals, drawn in ASCII. */
#pragma once

#include "compare/report/model/model.h"

/* A blank line, and each interval of a TABLE_CHANGES that has a margin; or nothing. Each is in
 * units of its own margin, so that the margins line up. Worse is to the right. */
void drawing_write_intervals(const struct table *table, struct text *out);

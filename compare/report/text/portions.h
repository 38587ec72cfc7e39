/* A breakdown in a text report. */
#pragma once

#include "compare/judge/breakdown.h"

/* A line for each row that stands out, unless it only repeats the whole. */
void portions_write_where(const struct breakdown *breakdown, struct text *out);

/* For one arm, tables by request name and by stage, if there are several. */
void portions_write_run(const struct breakdown *breakdown, struct text *out);

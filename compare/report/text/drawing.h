/* Small ASCII charts. Each begins with a blank line, and is left out if there is nothing to draw.
 */
#pragma once

#include "compare/judge/judgement.h"

/* Each gate's interval in units of its own margin, so that the margins line up. Worse is right. */
void drawing_write_intervals(const struct judgement *judgement, struct text *out);

/* Counts in a few bands, whose edges are round times. */
void drawing_write_histogram(const struct distribution *times, struct text *out);

/* Drawings as inline SVG. Places are percentages and text is in pixels, so that a drawing fills any
 * width while its labels keep their size. */
#pragma once

#include "compare/report/model/model.h"

/* A <figure> for a BLOCK_CHART. */
void chart_write(const struct block *block, struct text *out);

/* An interval and its margin, on a scale of their own. */
void chart_write_interval(const struct interval *interval, struct text *out);

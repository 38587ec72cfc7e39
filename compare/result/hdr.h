/* HdrHistogram's compressed V2 encoding, in base64, as in its interval logs. */
#pragma once

#include "compare/result/histogram.h"
#include "scenarios/base/text.h"

/* Appends the buckets. The encoding has no place for the exact sum, minimum and maximum. */
void hdr_encode(const struct distribution *distribution, struct text *out);

/* Sets `bins`, `bin_count` and `count`, and leaves the rest. It accepts only histograms with our
 * own buckets, and allocates at most one bin for each. */
MUST_CHECK bool hdr_decode(struct distribution *distribution, const char *base64,
                           struct arena *arena, struct error *error);

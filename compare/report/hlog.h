/* A result's latencies as an HdrHistogram interval log: a line for each credited round, phase and
 * arm, in nanoseconds, tagged CASE/ARM/PHASE. */
#pragma once

#include "compare/result/result.h"

void report_hlog(const struct result *result, struct text *out);

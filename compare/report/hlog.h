/* A result's latencies as an HdrHistogram interval log: a line for each credited round, phase and
 * arm, in nanoseconds, tagged CASE/ARM/PHASE. */
#pragma once

#include "compare/study/assessment.h"

void report_hlog(const struct assessment *assessment, struct text *out);

/* A breakdown in a text report. */
#pragma once

#include "compare/judge/breakdown.h"

/* A latency of the portion, after ">=" if it falls among timeouts. */
struct quantity portion_quantile(const struct portion *portion, double quantile);

/* Of a stage: "500/s", or "500/s to 2.00k/s". */
struct quantity portion_rate(const struct portion *stage);

/* A line for each row that stands out. */
void portions_write_where(const struct breakdown *breakdown, struct text *out);

/* For one arm, tables by request name and by stage, if there are several. */
void portions_write_run(const struct breakdown *breakdown, struct text *out);

/* A result as one table, with a row for each case and metric. */
#pragma once

#include "compare/result/result.h"

void report_csv(const struct result *result, struct text *out);

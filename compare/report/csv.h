/* A result as one table, with a row for each case and metric. */
#pragma once

#include "compare/study/assessment.h"

void report_csv(const struct assessment *assessment, struct text *out);

/* The report for a terminal. */
#pragma once

#include "compare/result/result.h"

void report_text(const struct result *result, struct text *out);

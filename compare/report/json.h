/* The result file: the record, and what the judge derives from it. See docs/results.md. */
#pragma once

#include "compare/result/result.h"

void report_json(const struct result *result, struct text *out);

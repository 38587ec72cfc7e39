/* The result file: the record, and what the judge derives from it. See docs/results.md. */
#pragma once

#include "compare/study/assessment.h"

void report_json(const struct assessment *assessment, struct text *out);

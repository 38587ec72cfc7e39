/* The report for a terminal. */
#pragma once

#include "compare/judge/assessment.h"

void report_text(const struct assessment *assessment, struct text *out);

/* The report for a terminal. */
#pragma once

#include "compare/study/assessment.h"

void report_text(const struct assessment *assessment, struct text *out);

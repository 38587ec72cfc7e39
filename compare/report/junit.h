/* A result as JUnit XML: a suite for each case, and a test for each gate and limit. */
#pragma once

#include "compare/study/assessment.h"

void report_junit(const struct assessment *assessment, struct text *out);

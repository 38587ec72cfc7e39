/* A result as JUnit XML: a suite for each case, and a test for each gate and limit. */
#pragma once

#include "compare/result/result.h"

void report_junit(const struct result *result, struct text *out);

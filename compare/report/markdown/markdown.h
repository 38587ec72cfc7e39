/* A report for a pull request or a performance log, in GitHub's dialect of Markdown. */
#pragma once

#include "compare/result/result.h"

void report_markdown(const struct result *result, struct text *out);

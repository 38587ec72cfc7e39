/* A report for a pull request or a performance log, in GitHub's dialect of Markdown. */
#pragma once

#include "compare/study/assessment.h"

void report_markdown(const struct assessment *assessment, struct text *out);

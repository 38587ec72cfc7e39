/* The report as one page that needs no script and no other file. */
#pragma once

#include "compare/study/assessment.h"

void report_html(const struct assessment *assessment, struct text *out);

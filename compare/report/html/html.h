/* The report as one page that needs no script and no other file. */
#pragma once

#include "compare/result/result.h"

void report_html(const struct result *result, struct text *out);

/* Renderings of a result. Each appends to `out`, and needs nothing but the record. */
#pragma once

#include "compare/study/assessment.h"
#include "scenarios/invocation.h"

void report_render(const struct assessment *assessment, enum output_format format,
                   struct text *out);

/* One line, with no newline, on the rounds so far of the case at `index`. */
void report_progress(const struct result *result, size_t index, struct text *out);

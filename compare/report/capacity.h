/* Renderings of a conclusion that has answers. */
#pragma once

#include "compare/study/assessment.h"
#include "scenarios/invocation.h"

/* False, with nothing written, for any other conclusion, and for a format that shows the cases. */
bool capacity_render(const struct assessment *assessment, enum output_format format,
                     struct text *out);

void capacity_write_text(const struct assessment *assessment, struct text *out);

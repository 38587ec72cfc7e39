/* Profiles as folded stacks, which flame graph tools read. The arm is the outermost frame. */
#pragma once

#include "compare/study/assessment.h"

void report_folded(const struct assessment *assessment, struct text *out);

/* Says what a bisection has found. */
#pragma once

#include "compare/study/bisect_search.h"
#include "compare/study/conclusion.h"

/* "CPU per request +9.8% (+7.1% to +12.6%)", or why there is no such figure. */
const char *bisect_describe_case(const struct bisection *found, const struct result *result,
                                 const struct judgement *judgements, size_t index,
                                 struct arena *arena);

struct conclusion bisect_conclude(const struct result *result, const struct judgement *judgements,
                                  struct arena *arena);

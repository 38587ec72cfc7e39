/* The figures of a text report. Each table begins with a blank line, and is left out if empty. */
#pragma once

#include "compare/judge/judgement.h"

void tables_write_comparison(const struct judgement *judgement, struct text *out);
void tables_write_run(const struct judgement *judgement, const struct result_case *source,
                      struct text *out);
/* Minimum, median and maximum over rounds. */
void tables_write_rounds(const struct judgement *judgement, const struct result_case *source,
                         struct text *out);

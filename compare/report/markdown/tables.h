/* The figures of a Markdown report. Each part begins with a blank line, and is left out if empty.
 */
#pragma once

#include "compare/judge/judgement.h"

void markdown_write_sweep(const struct result *result, const struct judgement *judgements,
                          struct text *out);

/* The changes or a lone arm's figures, where they lie, and the runs. */
void markdown_write_figures(const struct judgement *judgement, const struct result_case *source,
                            struct text *out);

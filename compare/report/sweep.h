/* The summary of a result with several cases. */
#pragma once

#include "compare/judge/judgement.h"

enum {
    SWEEP_COLUMNS_MAX = 4
};

/* The metrics that say most about these cases; returns their number. */
size_t sweep_choose_columns(const struct result *result, const struct judgement *judgements,
                            enum metric columns[SWEEP_COLUMNS_MAX]);

/* Whether a case is worth reading in full: it did not pass, or only by an exception. */
bool sweep_needs_attention(const struct judgement *judgement);

/* One row for each case, and then the findings of those that need no attention. `judgements` has
 * one item for each case. */
void sweep_write(const struct result *result, const struct judgement *judgements, struct text *out);

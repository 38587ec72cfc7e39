/* Makes one unpaired comparison of two stored runs. */
#pragma once

#include "compare/result/result.h"

/* Each round of a joined case holds one arm only, so that nothing can take two of them for a pair.
 * Cases that are not comparable get a mismatch and no rounds. The rules are left empty. `joined`
 * borrows from both runs, and the caller frees it whatever the outcome. */
MUST_CHECK bool result_join(struct result *joined, const struct result runs[ARMS_MAX],
                            struct error *error);

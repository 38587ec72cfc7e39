/* What is different about judging two runs that were not measured side by side. */
#pragma once

#include "compare/judge/estimate.h"

/* The change between each arm's own rounds, with an allowance for drift. */
struct estimate diff_estimate(const struct evidence *evidence, enum metric metric);

/* Makes the headline, findings and next step of a finished judgement say that it is unpaired. */
void diff_label(struct judgement *judgement, const struct evidence *evidence, bool has_obstacle);

/* What is different about judging two runs that were not measured side by side. */
#pragma once

#include "compare/judge/estimate.h"

/* The change between each arm's own rounds, with an allowance for drift. */
struct estimate unpaired_estimate(const struct evidence *evidence, enum metric metric);

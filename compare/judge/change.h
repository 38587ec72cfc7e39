/* A metric's change between the arms, from their rounds in pairs. */
#pragma once

#include "compare/judge/estimate.h"

/* Any metric. With one arm, only `arms[0]` and the mean's count are filled in. */
struct estimate change_estimate(const struct evidence *evidence, enum metric metric);

/* The difference in error rate in one phase, or for PHASE_COUNT in all together. */
struct estimate change_estimate_errors(const struct evidence *evidence, enum phase phase);

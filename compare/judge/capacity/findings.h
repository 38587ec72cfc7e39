/* What qualifies the answer of a search. */
#pragma once

#include "compare/judge/capacity/capacity.h"

/* Those of the trials that the answer rests on, each kind once; and any crash. */
void capacity_findings_collect(struct capacity_arm *arm, const struct result *result,
                               struct arena *arena);

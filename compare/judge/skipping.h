/* A failure ends its journey, and so spares the server the later steps. */
#pragma once

#include "compare/judge/evidence.h"

/* Whether, in either phase, some step is reached and passed by a clearly different share of the two
 * arms' journeys. */
bool skipping_differs(const struct evidence *evidence);

/* Makes a draft fit for a scenario: one origin, no secrets, and within the limits. */
#pragma once

#include "scenarios/import/draft.h"

/* `origin` replaces that of the input, unless it is NULL. The draft may end up empty. */
void draft_finish(struct draft *draft, const char *origin);

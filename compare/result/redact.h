/* Makes a record safe to publish. */
#pragma once

#include "compare/result/mask.h"
#include "compare/result/result.h"

/* Masks every string that is not the program's own. Names and labels that differed still differ,
 * and those that agreed still agree, so the verdict stays the same. */
void redact_result(struct result *result, const struct mask *mask);

/* scenario_held_fixed() of the scenario without its secrets, so that no hash confirms a guess. */
struct pairs redact_held_fixed(const struct scenario *scenario, struct arena *arena);

/* Reads `load.stages`. */
#pragma once

#include "scenarios/options/draft.h"

/* The keys of one stage; NULL past the last. */
const struct option *stage_key_at(size_t index);

/* False, with problems added, unless `list` is a whole ramp. */
bool stages_read(struct draft *draft, const struct node *list, struct place place,
                 struct ramp *ramp);

/* Stages set the rate and the duration, unless a later layer sets one of those and so drops them.
 */
void stages_settle(struct draft *draft);

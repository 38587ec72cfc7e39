/* Merges a profile's stacks into the boxes of a differential flame graph. */
#pragma once

#include "compare/report/model/model.h"
#include "compare/result/profile.h"

void flame_add(struct block *section, const struct profile *profile);

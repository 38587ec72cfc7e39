/* Writes a finished draft as a scenario. */
#pragma once

#include "scenarios/import/draft.h"

/* The draft has at least one request. */
void draft_write(const struct draft *draft, struct text *out);

/* The command line of `report` and `diff`, which take results in place of scenarios. */
#pragma once

#include "scenarios/reader/builder.h"

/* Gives the invocation its result paths, and one scenario that holds only rules and labels. */
void stored_read(struct builder builder);

/* Overrides a stored case's rules with those that the flags of `report` set. */
void stored_amend_rules(struct rules *rules, const struct rules *flagged);

/* For a name in a flag that is no metric, and no counter of the results. Always returns false. */
bool stored_refuse_metric(const char *name, struct error *error);

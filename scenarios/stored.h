/* The command line of `report` and `diff`, which take results in place of scenarios. */
#pragma once

#include "scenarios/options/flags.h"

/* Gives the invocation its result paths, and one scenario that holds only rules and labels. */
void stored_read(struct invocation *invocation, const struct flags *flags,
                 struct problems *problems);

/* Lays what the flags of `report` set over a stored case's rules, as flags override a file. */
void stored_amend_rules(struct rules *rules, const struct rules *flagged);

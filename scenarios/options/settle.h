/* What follows from several settings together: the remaining defaults, and conflicts. */
#pragma once

#include "scenarios/options/draft.h"

/* Each completes its part of the draft's scenario, or adds problems. */
void settle_arms(struct draft *draft);
void settle_load(struct draft *draft);
void settle_requests(struct draft *draft);

/* In place of settle_load(), for a search that chooses its own rates. */
void settle_capacity(struct draft *draft);

/* The first step of settle_arms(), since a list may name the target; and one of settle_requests().
 */
void settle_url_list(struct draft *draft);
void settle_traffic(struct draft *draft);

/* After settle_requests(), which decides whether the arms' own paths are sent. */
void settle_arm_paths(struct draft *draft);

/* Takes the secrets out of requests, and leaves environment variables in their place. */
#pragma once

#include "scenarios/import/draft.h"

/* Set `draft`, and zero the rest. */
struct vault {
    struct draft *draft;
    struct secret *secrets;
    size_t count;
};

/* Keeps the names of the input's own variables from being given to secrets. */
void vault_reserve(struct vault *vault, const struct draft_request *request);

/* Replaces the values that their names or their form show to be credentials. */
void vault_take(struct vault *vault, struct draft_request *request);

/* Replaces further copies of the values that have been taken, under whatever name. */
void vault_take_copies(struct vault *vault, struct draft_request *request);

/* Notes each variable that the draft uses, with what to set it to. */
void vault_explain(struct vault *vault);

/* Turns any number of logged requests into a short mix. Requests that differ only in ids and query
 * values have one shape. Each shape keeps its share of the whole, carried by its most frequent
 * requests, so the mix asks for nothing that the server was not seen to have. */
#pragma once

#include "scenarios/import/draft.h"

/* A zeroed mix is empty and ready. */
struct mix {
    struct arena arena;
    struct shape **shapes;
    size_t count;
    void *index; /* a search tree of `shapes` */
    struct text key;
};

/* Takes the position, method, path and first status of `request`. */
void mix_add(struct mix *mix, const struct draft_request *request);

/* Adds the mix to the draft, and frees it. */
void mix_finish(struct mix *mix, struct draft *draft);

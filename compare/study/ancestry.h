/* Ways through the commits of a range. A commit is its index there. */
#pragma once

#include "scenarios/base/memory.h"
#include "scenarios/revision.h"

struct commits {
    size_t *items;
    size_t count;
};

struct ancestry {
    const struct commit_range *range;
    struct arena *arena;
    const struct commit **by_id;
    struct commits *parents; /* of each commit: those that the range has */
};

struct ancestry ancestry_make(const struct commit_range *range, struct arena *arena);

/* SIZE_MAX if the range lacks it. */
size_t ancestry_find(const struct ancestry *ancestry, const char *id);

/* From one commit to a descendant, with both ends, by first parents where they lead there. It is
 * empty if there is no way. */
struct commits ancestry_path(const struct ancestry *ancestry, size_t from, size_t to);

/* The newest commit that `side` shares with `main`, or with the good commit; SIZE_MAX if none. */
size_t ancestry_fork(const struct ancestry *ancestry, size_t main, size_t side);

/* What git says of the code that an arm runs. The driver fills these in. */
#pragma once

#include <stdint.h>

#include "scenarios/base/text.h"

enum {
    COMMIT_SHOWN_DIGITS = 10,
    RANGE_COMMITS_MAX = 20000
};

/* Zeroed outside a repository. */
struct revision {
    const char *commit; /* in full */
    const char *subject;
    uint64_t committed;  /* seconds since 1970 */
    bool is_dirty;       /* the working tree, with changes on top of that commit */
    bool is_checked_out; /* the arm runs in a checkout of its own */
};

struct commit {
    struct revision revision;
    struct strings parents; /* none for one that the good commit has too */
};

/* What a bisection searches: the bad commit first, and each commit before its parents. */
struct commit_range {
    const char *good;
    struct commit *commits;
    size_t count;
};

/* "4f2a9c01d3" */
const char *revision_abbreviate(const struct revision *revision, struct arena *arena);

/* "4f2a9c01d3 Add a cache", and a remark if it is dirty; NULL if it is zeroed. */
const char *revision_describe(const struct revision *revision, struct arena *arena);

/* Whether both are known, and are the same commit. */
bool revisions_share_commit(const struct revision *one, const struct revision *other);

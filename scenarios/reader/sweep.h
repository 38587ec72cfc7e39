/* A file's `matrix` and `candidates`, which make several cases of it. */
#pragma once

#include "scenarios/input/document.h"

enum {
    SWEEP_VARIABLES_MAX = 32
};

struct sweep {
    struct arena *arena;
    struct problems *problems;
    const struct node *root;       /* without the matrix and the keys that begin with x- */
    const struct node *matrix;     /* a map, which may be empty */
    const struct node *candidates; /* a map that is not empty, or NULL */
    size_t case_count;             /* 0 if there would be too much to read */
};

/* `root` is a map. It gives cases even after a problem, so that their problems are found too. */
struct sweep sweep_read(const struct node *root, struct arena *arena, struct problems *problems);

/* The document of one case, as if written without a sweep, and in `params` its variables.
 * The candidate changes fastest, and then the last variable. */
const struct node *sweep_case(const struct sweep *sweep, size_t index, struct pairs *params);

/* "checkout [connections=8, candidate=new]"; `name` itself if there are no params. */
const char *sweep_name(const char *name, const struct pairs *params, struct arena *arena);

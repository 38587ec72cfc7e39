/* A YAML document as a tree, with aliases and merge keys resolved. */
#pragma once

#include "scenarios/base/memory.h"
#include "scenarios/input/problems.h"

enum node_kind {
    NODE_EMPTY, /* nothing, ~ or null */
    NODE_TEXT,
    NODE_LIST,
    NODE_MAP
};

struct entry {
    const char *key;    /* NULL in a list */
    struct place place; /* of the key, or of the item */
    const struct node *value;
};

struct node {
    enum node_kind kind;
    struct place place;
    const char *text; /* never NULL; may hold NUL bytes */
    size_t length;
    struct entry *entries;
    size_t count;
    bool is_refused; /* its text could not be filled in, which is already reported */
};

/* NULL if there is no tree to look at. A duplicate key is a problem that still leaves a tree.
 * `source` names the file in places, and must live as long as the arena. */
const struct node *document_parse(const char *source, const char *bytes, size_t length,
                                  struct arena *arena, struct problems *problems);

/* NULL if `map` has no such key, or is no map. */
const struct entry *node_entry(const struct node *map, const char *key);

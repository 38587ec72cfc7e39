#include "compare/study/ancestry.h"

#include <stdlib.h>
#include <string.h>

static int id_compare(const void *left, const void *right)
{
    const struct commit *const *a = left, *const *b = right;
    return strcmp((*a)->revision.commit, (*b)->revision.commit);
}

static void commits_add(struct commits *commits, size_t commit, struct arena *arena)
{
    commits->items = arena_extend(arena, commits->items, commits->count, sizeof commit);
    commits->items[commits->count++] = commit;
}

size_t ancestry_find(const struct ancestry *ancestry, const char *id)
{
    const struct commit *key = &(struct commit){.revision.commit = id};
    const struct commit **found =
        id ? bsearch(&key, ancestry->by_id, ancestry->range->count, sizeof key, id_compare) : NULL;
    return found ? (size_t)(*found - ancestry->range->commits) : SIZE_MAX;
}

struct ancestry ancestry_make(const struct commit_range *range, struct arena *arena)
{
    struct ancestry ancestry = {range, arena,
                                arena_allocate(arena, range->count + 1, sizeof *ancestry.by_id),
                                arena_allocate(arena, range->count + 1, sizeof *ancestry.parents)};
    for (size_t i = 0; i < range->count; i++)
        ancestry.by_id[i] = &range->commits[i];
    qsort(ancestry.by_id, range->count, sizeof *ancestry.by_id, id_compare);
    for (size_t i = 0; i < range->count; i++) {
        for (size_t k = 0; k < range->commits[i].parents.count; k++) {
            size_t parent = ancestry_find(&ancestry, range->commits[i].parents.items[k]);
            if (parent > i && parent != SIZE_MAX)
                commits_add(&ancestry.parents[i], parent, arena);
        }
    }
    return ancestry;
}

struct commits ancestry_path(const struct ancestry *ancestry, size_t from, size_t to)
{
    struct commits path = {0};
    if (from == SIZE_MAX || to > from)
        return path;
    /* For each commit, its first parent that descends from `from`; 0 where there is none. */
    size_t *back = arena_allocate(ancestry->arena, from + 1, sizeof *back);
    for (size_t i = from; i-- > to;)
        for (size_t k = ancestry->parents[i].count; k-- > 0;) {
            size_t parent = ancestry->parents[i].items[k];
            back[i] = parent == from || (parent < from && back[parent]) ? parent : back[i];
        }
    if (to != from && !back[to])
        return path;
    for (size_t at = to; at != from; at = back[at])
        path.count++;
    path.items = arena_allocate(ancestry->arena, ++path.count, sizeof *path.items);
    for (size_t at = to, i = path.count; i-- > 0; at = back[at])
        path.items[i] = at;
    return path;
}

size_t ancestry_fork(const struct ancestry *ancestry, size_t main, size_t side)
{
    enum {
        OF_MAIN = 1,
        OF_SIDE = 2
    };
    unsigned *marks = arena_allocate(ancestry->arena, ancestry->range->count, sizeof *marks);
    marks[main] |= OF_MAIN;
    marks[side] |= OF_SIDE;
    for (size_t i = 0; i < ancestry->range->count; i++) {
        if (marks[i] & OF_SIDE && (marks[i] & OF_MAIN || !ancestry->parents[i].count))
            return i;
        for (size_t k = 0; k < ancestry->parents[i].count; k++)
            marks[ancestry->parents[i].items[k]] |= marks[i];
    }
    return SIZE_MAX;
}

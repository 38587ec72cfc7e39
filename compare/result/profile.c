#include "compare/result/profile.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios/base/arithmetic.h"

#define REST "(all others)"

struct counted_name {
    const char *name;
    uint64_t total;
    uint32_t samples[];
};

static int name_compare(const void *left, const void *right)
{
    return strcmp(((const struct counted_name *)left)->name,
                  ((const struct counted_name *)right)->name);
}

static void names_add(struct counted_names *names, const char *name, size_t cells, size_t cell,
                      uint32_t samples, struct arena *arena)
{
    struct counted_name **found =
        tfind(&(struct counted_name){.name = name}, &names->index, name_compare);
    if (!found) {
        struct counted_name *made =
            arena_allocate(arena, 1, sizeof *made + cells * sizeof(uint32_t));
        made->name = arena_string(arena, name);
        names->items = arena_extend(arena, names->items, names->count, sizeof *names->items);
        names->items[names->count++] = made;
        found = tsearch(made, &names->index, name_compare);
    }
    if (!found)
        memory_exhausted();
    (*found)->samples[cell] += samples;
    (*found)->total += samples;
}

void stack_counts_add(struct stack_counts *counts, size_t arm, size_t round, const char *frames,
                      uint32_t samples)
{
    size_t rounds = counts->profile->round_count;
    if (round >= rounds)
        return;
    const char *leaf = strrchr(frames, ';');
    names_add(&counts->functions, leaf ? leaf + 1 : frames, rounds * ARMS_MAX,
              round * ARMS_MAX + arm, samples, &counts->scratch);
    names_add(&counts->stacks, frames, ARMS_MAX, arm, samples, &counts->scratch);
}

static int weight_compare(const void *left, const void *right)
{
    const struct counted_name *const *a = left, *const *b = right;
    if ((*a)->total != (*b)->total)
        return (*a)->total > (*b)->total ? -1 : 1;
    return name_compare(*a, *b);
}

/* Leaves at most `kept` names, of which the last then stands for all that are gone. */
static void names_trim(struct counted_names *names, size_t kept, size_t cells)
{
    for (size_t i = 0; i < names->count; i++)
        tdelete(names->items[i], &names->index, name_compare);
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, weight_compare);
    for (size_t i = kept; i < names->count; i++) {
        names->items[kept - 1]->name = REST;
        for (size_t cell = 0; cell < cells; cell++)
            names->items[kept - 1]->samples[cell] += names->items[i]->samples[cell];
    }
    names->count = least(names->count, kept);
}

void stack_counts_finish(struct stack_counts *counts, struct arena *arena)
{
    struct profile *profile = counts->profile;
    size_t cells = profile->round_count * ARMS_MAX;
    names_trim(&counts->functions, PROFILE_FUNCTIONS_MAX, cells);
    profile->function_count = counts->functions.count;
    profile->functions = arena_allocate(arena, profile->function_count, sizeof *profile->functions);
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct counted_name *own = counts->functions.items[i];
        uint32_t *samples = arena_allocate(arena, cells, sizeof *samples);
        memcpy(samples, own->samples, cells * sizeof *samples);
        profile->functions[i] =
            (struct profile_function){arena_string(arena, own->name), samples, cells};
    }
    names_trim(&counts->stacks, PROFILE_STACKS_MAX, ARMS_MAX);
    profile->stack_count = counts->stacks.count;
    profile->stacks = arena_allocate(arena, profile->stack_count, sizeof *profile->stacks);
    for (size_t i = 0; i < profile->stack_count; i++) {
        const struct counted_name *own = counts->stacks.items[i];
        profile->stacks[i] = (struct profile_stack){arena_string(arena, own->name),
                                                    {own->samples[0], own->samples[1]}};
    }
    arena_free(&counts->scratch);
}

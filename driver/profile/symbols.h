/* Tables from a code address to the name of its function. */
#pragma once

#include <stdint.h>

#include "scenarios/base/memory.h"

struct symbol {
    uint64_t start, end;
    size_t order; /* of two at one address, the later is right */
    const char *name;
};

/* A zeroed table is empty and ready. */
struct symbols {
    struct symbol *items;
    size_t count;
};

/* With a size of 0, it lasts until the next. It borrows the name. */
void symbols_add(struct symbols *symbols, uint64_t start, uint64_t size, const char *name,
                 struct arena *arena);

/* Call after the last is added. */
void symbols_sort(struct symbols *symbols);

/* NULL if no function is there. */
const char *symbols_find(const struct symbols *symbols, uint64_t address);

/* Each of these gives a sorted table, which is empty if its file cannot be read. */
struct symbols symbols_of_kernel(struct arena *arena);
/* Of a map in which a runtime lists the code that it has generated. */
struct symbols symbols_of_map(const char *path, struct arena *arena);

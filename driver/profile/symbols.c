#include "driver/profile/symbols.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/os/perf.h"
#include "scenarios/input/file.h"

enum {
    LIST_MAX_MIB = 256,
    /* A runtime reuses memory, so its map has functions that lie over one another. */
    OVERLAPS_MAX = 16
};

void symbols_add(struct symbols *symbols, uint64_t start, uint64_t size, const char *name,
                 struct arena *arena)
{
    symbols->items = arena_extend(arena, symbols->items, symbols->count, sizeof *symbols->items);
    symbols->items[symbols->count] = (struct symbol){start, start + size, symbols->count, name};
    symbols->count++;
}

static int symbol_compare(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

void symbols_sort(struct symbols *symbols)
{
    if (symbols->count)
        qsort(symbols->items, symbols->count, sizeof *symbols->items, symbol_compare);
    for (size_t i = 0; i + 1 < symbols->count; i++)
        if (symbols->items[i].end == symbols->items[i].start)
            symbols->items[i].end = symbols->items[i + 1].start;
}

const char *symbols_find(const struct symbols *symbols, uint64_t address)
{
    size_t after = 0;
    for (size_t end = symbols->count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (symbols->items[middle].start <= address)
            after = middle + 1;
        else
            end = middle;
    }
    const struct symbol *found = NULL;
    for (size_t i = after; i > 0 && after - i < OVERLAPS_MAX; i--) {
        const struct symbol *own = &symbols->items[i - 1];
        if (address < own->end && (!found || own->order > found->order))
            found = own;
    }
    return found ? found->name : NULL;
}

/* NULL if it cannot be read. Anyone can put a pipe where a map is looked for. */
static char *lines_read(const char *path, struct arena *arena)
{
    struct text text = {0};
    struct error ignored;
    struct stat status;
    bool is_read = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                   file_read(path, LIST_MAX_MIB, &text, &ignored);
    char *lines = is_read ? arena_string(arena, text.bytes) : NULL;
    text_free(&text);
    return lines;
}

/* ADDRESS KIND NAME; the addresses are zero for a user who may not see them. */
struct symbols symbols_of_kernel(struct arena *arena)
{
    struct symbols symbols = {0};
    for (char *rest = lines_read(PERF_KERNEL_SYMBOLS, arena), *line;
         (line = strsep(&rest, "\n"));) {
        uint64_t start = strtoull(line, &line, 16);
        if (start && strlen(line) > 3 && strchr("tTwW", line[1])) {
            line += 3;
            symbols_add(&symbols, start, 0, strsep(&line, "\t"), arena);
        }
    }
    symbols_sort(&symbols);
    return symbols;
}

/* START SIZE NAME */
struct symbols symbols_of_map(const char *path, struct arena *arena)
{
    struct symbols symbols = {0};
    for (char *rest = lines_read(path, arena), *line; (line = strsep(&rest, "\n"));) {
        uint64_t start = strtoull(line, &line, 16), size = strtoull(line, &line, 16);
        if (size && *line == ' ')
            symbols_add(&symbols, start, size, line + 1, arena);
    }
    symbols_sort(&symbols);
    return symbols;
}

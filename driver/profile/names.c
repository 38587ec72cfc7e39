#include "driver/profile/names.h"

#include <string.h>

#include "driver/profile/elf.h"
#include "scenarios/base/path.h"
#include "scenarios/base/text.h"

enum {
    NAME_MAX_BYTES = 200,
    RUST_HASH_DIGITS = 16
};

static const char *name_finish(const char *name, struct arena *arena)
{
    struct text text = {0};
    text_add_printable(&text, name, strnlen(name, NAME_MAX_BYTES));
    char *finished = arena_string(arena, text.length ? text.bytes : "(anonymous)");
    for (char *at = finished; (at = strchr(at, ';'));)
        *at = ',';
    text_free(&text);
    return finished;
}

static void cut_at(char *name, const char *mark)
{
    char *found = strstr(name, mark);
    if (found)
        *found = '\0';
}

/* Cuts off the last pair of parentheses, and all after it. */
static void parameters_cut(char *name)
{
    size_t depth = 0;
    for (char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += *at == ')';
        if (*at == '(' && --depth == 0) {
            *at = '\0';
            return;
        }
    }
}

const char *name_of_compiled(const char *symbol, struct arena *arena)
{
    /* What compilers add to their own copies and parts of a function; and a symbol's version. */
    static const char *const suffixes[] = {".isra.",     ".constprop.", ".part.", ".cold",
                                           ".lto_priv.", ".llvm.",      "@"};
    char *name = arena_string(arena, symbol);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        cut_at(name, suffixes[i]);
    const char *demangled = elf_demangle(name, arena);
    if (demangled != name) {
        name = arena_string(arena, demangled);
        char *last = strrchr(name, ':');
        if (last && last > name && last[1] == 'h' &&
            strspn(last + 2, "0123456789abcdef") == RUST_HASH_DIGITS)
            last[-1] = '\0';
        else
            parameters_cut(name);
    }
    return name_finish(name, arena);
}

/* "JS:*render /app/server.js:10:3", of which the kind and its colon are gone. */
static const char *name_of_javascript(char *entry, const char *script, struct arena *arena)
{
    char *name = entry + strspn(entry, "*~^+'");
    char *place = strstr(name, " /");
    place = place ? place : strrchr(name, ' ');
    if (!place)
        return name;
    *place++ = '\0';
    if (*name)
        return name;
    char *file = arena_string(arena, path_base_name(place));
    for (char *colon; (colon = strrchr(file, ':')) && !colon[1 + strspn(colon + 1, "0123456789")];)
        *colon = '\0';
    return arena_format(arena, "(anonymous) in %s",
                        script && strcmp(file, script) == 0 ? "the main script" : file);
}

const char *name_of_generated(const char *entry, const char *script, struct arena *arena)
{
    static const char *const kinds[] = {
        "JS:", "LazyCompile:", "Function:", "Script:", "Eval:", "InterpretedFunction:"};
    char *name = arena_string(arena, entry);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strncmp(name, kinds[i], strlen(kinds[i])) == 0)
            return name_finish(name_of_javascript(name + strlen(kinds[i]), script, arena), arena);
    /* Python: "py::render:/app/views.py" */
    cut_at(name, ":/");
    /* Java: "int shop.Cart$$Lambda$7/0x00007f.total(java.util.List)" */
    char *space = strchr(name, ' '), *open = strchr(name, '(');
    if (space && open > space + 1 && strncmp(name, "RegExp", strlen("RegExp")) != 0) {
        *open = '\0';
        name = space + 1;
        char *lambda = strstr(name, "$$Lambda"), *method = strrchr(name, '.');
        if (lambda && method > lambda)
            memmove(lambda + strlen("$$Lambda"), method, strlen(method) + 1);
    }
    return name_finish(name, arena);
}

const char *name_of_file(const char *base_name, struct arena *arena)
{
    return name_finish(*base_name == '[' ? base_name : arena_format(arena, "[%s]", base_name),
                       arena);
}

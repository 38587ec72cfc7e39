#include "driver/profile/elf.h"

#ifdef ABLOAD_LIBDW

#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>

/* The C++ runtime declares it only for C++. */
char *cxx_demangle(const char *name, char *buffer, size_t *length,
                   int *status) __asm__("__cxa_demangle");

bool elf_is_supported(void)
{
    return true;
}

/* False if the address is in no part of the file that holds code. */
static bool offset_find(Elf *elf, uint64_t address, uint64_t *offset)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
            address - segment.p_vaddr < segment.p_filesz) {
            *offset = address - segment.p_vaddr + segment.p_offset;
            return true;
        }
    }
    return false;
}

struct symbols elf_read_symbols(const char *path, struct arena *arena)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    struct symbols symbols = {0};
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(session, path, path, -1, 0, true);
    GElf_Addr bias = 0;
    Elf *elf = module && dwfl_report_end(session, NULL, NULL) == 0
                   ? dwfl_module_getelf(module, &bias)
                   : NULL;
    for (int i = 0, count = elf ? dwfl_module_getsymtab(module) : 0; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        uint64_t offset;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (name && *name && symbol.st_size && offset_find(elf, address - bias, &offset))
            symbols_add(&symbols, offset, symbol.st_size, arena_string(arena, name), arena);
    }
    dwfl_end(session);
    symbols_sort(&symbols);
    return symbols;
}

const char *elf_demangle(const char *name, struct arena *arena)
{
    int status;
    char *plain = strncmp(name, "_Z", 2) == 0 ? cxx_demangle(name, NULL, NULL, &status) : NULL;
    name = plain ? arena_string(arena, plain) : name;
    free(plain);
    return name;
}

#else

bool elf_is_supported(void)
{
    return false;
}

struct symbols elf_read_symbols(const char *path, struct arena *arena)
{
    (void)path;
    (void)arena;
    return (struct symbols){0};
}

const char *elf_demangle(const char *name, struct arena *arena)
{
    (void)arena;
    return name;
}

#endif

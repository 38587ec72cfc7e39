/* A function's name as both arms have it: without what changes from one build or start to the next,
 * such as a tier's mark, a path, a line or a hash. The result is printable, and has no semicolon.
 */
#pragma once

#include "scenarios/base/memory.h"

/* Of a symbol in a program, a library or the kernel. */
const char *name_of_compiled(const char *symbol, struct arena *arena);

/* Of an entry in a runtime's map. `script` is the base name of the arm's own script, or NULL. */
const char *name_of_generated(const char *entry, const char *script, struct arena *arena);

/* "[libc.so.6]", for code in that file without a symbol. */
const char *name_of_file(const char *base_name, struct arena *arena);

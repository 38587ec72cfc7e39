/* The files that a scenario is made of. */
#pragma once

#include "scenarios/base/text.h"

/* Appends a whole file or pipe to `contents`, which the caller frees whatever the outcome.
 * The error gives the cause without the path. */
MUST_CHECK bool file_read(const char *path, size_t max_mib, struct text *contents,
                          struct error *error);

/* Whether `path` can be read, and is a folder or not as asked. The error names the path. */
MUST_CHECK bool file_check(const char *path, bool is_folder, struct error *error);

/* Whether two paths are one file: by name, or by identity where they exist. */
bool file_is_same(const char *a, const char *b);

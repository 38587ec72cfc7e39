/* The names of files. */
#pragma once

#include <string.h>

/* What follows the last slash. C libraries disagree on what their own function for this does. */
static inline const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

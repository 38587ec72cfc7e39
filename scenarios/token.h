/* HTTP's tokens. */
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

/* Whether it can be a method or a header's name. */
static inline bool name_is_token(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("!#$%&'*+-.^_`|~", *at))
            return false;
    return *name != '\0';
}

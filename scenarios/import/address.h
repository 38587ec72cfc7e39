/* URLs in marked text, where a variable may stand for the host or for the whole origin. */
#pragma once

#include "scenarios/base/memory.h"

struct address {
    const char *origin;   /* empty for a bare path */
    const char *userinfo; /* "user:password", decoded; or NULL */
    const char *path;     /* with its query, percent-encoded */
};

/* A URL without a scheme is http, as it is for curl and siege. */
MUST_CHECK bool address_split(struct address *address, const char *url, struct arena *arena);

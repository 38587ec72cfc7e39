/* One user's cookies, all of one server (RFC 6265). A zeroed jar is empty. */
#pragma once

#include "scenarios/base/text.h"

enum {
    JAR_MAX_KIB = 32
};

struct jar {
    struct text records; /* the longest paths first */
};

struct cookie {
    const char *name, *value, *path;
};

/* The cookie after `cookie`, or with NULL in it the first. Its name is NULL past the last. */
struct cookie jar_next(const struct jar *jar, struct cookie cookie);

/* Takes in a Set-Cookie that came in reply to `target`, a path with any query. One that a browser
 * would ignore is ignored. False if the jar is full. */
MUST_CHECK bool jar_take(struct jar *jar, const char *set_cookie, const char *target);

/* Appends the value of a Cookie header for `target`, without the names that `own` has. That is the
 * value of a Cookie header too, or NULL. */
void jar_write(const struct jar *jar, const char *target, const char *own, struct text *out);

/* The value of a cookie of any path, or NULL. */
const char *jar_find(const struct jar *jar, const char *name);

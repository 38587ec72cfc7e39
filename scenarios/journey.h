/* What a request may do beyond being sent: wait, follow redirects, check its reply and capture
 * values from it. And journeys, which are such requests in order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    VARIABLES_MAX = 100,
    CAPTURED_MAX_BYTES = 8192,
    INSPECTED_BODY_MAX_MIB = 8, /* decoded, of a reply that is searched */
    REDIRECTS_MAX = 20,
    USERS_MAX = 1000000
};

/* Where in a reply a value is: at most one of the first three, or else the body. A pattern then
 * picks a part of that. */
struct selector {
    const char *json, *header, *cookie, *regex;
    const struct json_path *path; /* `json`, parsed */
};

struct capture {
    const char *name;
    struct selector from;
    uint32_t variable; /* its place in the scenario's `variables` */
};

struct captures {
    struct capture *items;
    size_t count;
};

/* A value that a successful reply has. */
struct expectation {
    struct selector from;
    const char *text;
    const struct template *template; /* if the text has one */
};

struct expectations {
    struct expectation *items;
    size_t count;
};

/* Places that cannot take every value, however it is escaped. */
enum variable_use {
    VARIABLE_IN_SEGMENT = 1, /* of a path, before its query */
    VARIABLE_IN_HEADER = 2,
    VARIABLE_IN_COOKIE = 4,
    VARIABLE_AS_JSON = 8, /* outside quotes */
};

struct variable {
    const char *name;
    unsigned uses;
};

struct variables {
    struct variable *items;
    size_t count;
};

/* A time that is drawn evenly from a range. */
struct pause {
    uint64_t min_ns, max_ns;
};

/* Its steps follow one another in the scenario's `requests`. */
struct journey {
    const char *name;
    uint32_t first_step, step_count;
};

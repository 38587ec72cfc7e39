/* Finds the credentials in a path, a header or a body. Unlike options/credentials.h, which looks
 * at a scenario's templates, this takes marked text, and gives each value whole and with its name.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct field {
    const char *start, *end; /* of the value; `start` is NULL if there is none */
    const char *name;
    size_t name_length;
    bool is_encoded; /* as in a query or a form */
};

/* The first from `at` on, which is a place in `text` outside any template. */
struct field field_find_secret(const char *text, const char *at);

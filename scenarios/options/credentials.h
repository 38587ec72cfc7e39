/* Recognizes credentials in text by their names, such as token= or Authorization. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether the name of a header says that its value is a credential. */
bool credential_names_header(const char *name);

/* The same for a query's parameter, a field of a body, a variable or a column. */
bool credential_names_field(const char *name, size_t length);

struct credential {
    const char *start, *end; /* of the value; `start` is NULL if there is none */
};

/* The first in [at, end) of a query, a form or JSON: token=VALUE or "token": "VALUE". */
struct credential credential_find_in_request(const char *at, const char *end);

/* The first in [at, end) of a text that may quote URLs: ?token=VALUE or ://user:VALUE@. */
struct credential credential_find_in_text(const char *at, const char *end);

/* The headers of an imported request. */
#pragma once

#include "scenarios/base/memory.h"
#include "scenarios/base/text.h"
#include "scenarios/token.h"

#define FORM_TYPE "application/x-www-form-urlencoded"

/* The first of that name in any case, or NULL. */
struct pair *headers_find(const struct pairs *headers, const char *name);

/* Adds "Name: value". False if it has no colon. */
bool headers_add_line(struct pairs *headers, const char *line, struct arena *arena);

/* Adds it, unless there is one of that name. */
void headers_add_default(struct pairs *headers, const char *name, const char *value,
                         struct arena *arena);

/* Adds the Authorization for "user:password". */
void headers_add_basic(struct pairs *headers, const char *userinfo, struct arena *arena);

/* Whether abload sets or refuses this header, or only a browser has a use for it. */
bool header_is_dropped(struct pair header, const char *origin);

/* Whether a scenario can hold it. */
bool header_is_valid(struct pair header);

/* Adds it, to the value of an earlier one of that name if there is one, as YAML has a key once. */
void headers_join(struct pairs *headers, struct pair header, struct arena *arena);

/* A regular expression, in PCRE2's syntax. One thread uses it at a time. */
#pragma once

#include <stddef.h>

#include "scenarios/base/error.h"

struct pattern;

/* NULL on failure. */
struct pattern *pattern_create(const char *text, struct error *error);
void pattern_destroy(struct pattern *pattern);

/* Narrows `*bytes` to the first group that took part in the first match, or to the whole match if
 * none did. False if there is none, or if the search would take too long. */
bool pattern_find(struct pattern *pattern, const char **bytes, size_t *length);

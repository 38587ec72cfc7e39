/* ${env:NAME} in settings. Requests have templates, which fill in their own. */
#pragma once

#include "scenarios/reader/value.h"

/* Fills in the value's text, turns $${ into ${, and notes what came from outside as secret. */
MUST_CHECK bool environment_fill(struct value *value, struct error *error);

/* What filling in `text` makes secret, for the options that belong to no scenario. */
struct strings environment_secrets(const struct option *option, const char *text,
                                   struct arena *arena);

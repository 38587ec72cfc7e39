/* Which variables a request can use: those that the set-up or an earlier step has captured. */
#pragma once

#include "scenarios/scenario.h"

/* `request` is one of the scenario's. */
MUST_CHECK bool variable_lookup(const struct scenario *scenario, const struct request *request,
                                const char *name, size_t *variable, struct error *error);

/* Whether `text` names a variable that is captured somewhere, but not before `request`. */
bool variable_is_awaited(const struct scenario *scenario, const struct request *request,
                         const char *text);

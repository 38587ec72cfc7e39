/* Who is told how an experiment is going. */
#pragma once

#include "compare/result/result.h"

/* Any but `on_warning` may be NULL. */
struct observer {
    void (*on_warning)(const char *message);                     /* of what changes no verdict */
    void (*on_build)(const struct arm *arm);                     /* before it */
    void (*on_pilot)(const struct result *result, size_t index); /* before it */
    void (*on_plan)(const struct result *result, size_t index);  /* before the first round */
    void (*on_round)(const struct result *result, size_t index); /* after each */
};

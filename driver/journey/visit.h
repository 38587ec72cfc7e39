/* What one journey has got from the server so far: captured values and cookies. */
#pragma once

#include "driver/journey/cookies.h"
#include "scenarios/traffic/template.h"

/* A zeroed one has nothing. Its memory serves one journey after another. */
struct visit {
    size_t count;            /* of variables */
    struct captured *values; /* NULL bytes where there is none; and room for VISIT_EXTRAS more */
    struct text *texts;      /* hold those that are its own */
    struct jar jar;
};

/* After the scenario's variables come those that a step's message may need. */
enum {
    VISIT_COOKIES,
    VISIT_LOCATION,
    VISIT_EXTRAS
};

/* Forgets all but what the set-up left. That may be NULL, and must outlive the journey. */
void visit_begin(struct visit *visit, size_t variable_count, const struct visit *setup);

/* Makes `copy`, which is zeroed, a visit that depends on no other. */
void visit_copy(struct visit *copy, const struct visit *visit);

void visit_set(struct visit *visit, size_t variable, struct captured value);

/* Adds the values of its cookies and of all its variables. */
void visit_list(const struct visit *visit, struct strings *values, struct arena *arena);

void visit_free(struct visit *visit);

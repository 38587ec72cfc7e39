/* A result, judged once. Every report and the exit status come from the same one. */
#pragma once

#include "compare/judge/judgement.h"

struct assessment {
    const struct result *result; /* must outlive it */
    struct judgement *cases;     /* one for each of the result's */
    enum verdict verdict;        /* the worst of them; or that of the search, if they are trials */
};

struct assessment assessment_make(const struct result *result);
void assessment_free(struct assessment *assessment);

/* A result, judged once. Every report and the exit status come from the same one. */
#pragma once

#include "compare/study/conclusion.h"

struct assessment {
    const struct result *result; /* must outlive it */
    struct judgement *cases;     /* one for each of the result's */
    struct conclusion conclusion;
    struct arena arena; /* owns what the conclusion does not borrow */
};

/* Judges each case, and has the result's study conclude from them. */
struct assessment assessment_make(const struct result *result);
void assessment_free(struct assessment *assessment);

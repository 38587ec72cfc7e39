/* What a result means. Both functions are pure: they look at nothing but the record. */
#pragma once

#include "compare/result/result.h"

/* From best to worst. */
enum verdict {
    VERDICT_PASS,
    VERDICT_INCONCLUSIVE,
    VERDICT_INVALID,
    VERDICT_REGRESSION
};

const char *verdict_name(enum verdict verdict);

/* Asked after every round of the case at `index`: false means "go on". It is true at a planned
 * look that decides, after the last planned round, and as soon as more rounds cannot help. */
bool verdict_is_reached(const struct result *result, size_t index);

/* The worst verdict of all cases; or that of the search, if they are its trials. */
enum verdict verdict_of(const struct result *result);

/* The rounds after which a comparison is judged, unless their number is given. */
enum {
    LOOK_FIRST_ROUNDS = 8,
    LOOK_PASS_ROUNDS = 16,
    LOOK_LAST_ROUNDS = 64
};

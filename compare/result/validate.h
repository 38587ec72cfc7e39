/* What the judge and the reports take for granted, checked in a record that came from a file. */
#pragma once

#include <jansson.h>

#include "scenarios/base/error.h"

/* Each takes a pointer to the struct that it is named after. */
MUST_CHECK bool validate_distribution(const void *value, struct error *error);
MUST_CHECK bool validate_outcomes(const void *value, struct error *error);
MUST_CHECK bool validate_gate(const void *value, struct error *error);
MUST_CHECK bool validate_limit(const void *value, struct error *error);
MUST_CHECK bool validate_profile(const void *value, struct error *error);
MUST_CHECK bool validate_range(const void *value, struct error *error);
MUST_CHECK bool validate_case(const void *value, struct error *error);
MUST_CHECK bool validate_result(const void *value, struct error *error);

/* Whether a file, which must have the schema's shape, still has every part that a verdict rests on.
 * The schema's defaults cannot tell: without its rules, a regression would read as a comparison
 * with no gates, and pass. */
MUST_CHECK bool validate_is_whole(const json_t *result, struct error *error);

/* What the judge and the reports take for granted, checked in a record that came from a file.
 * Each takes a pointer to the struct that it is named after. */
#pragma once

#include "scenarios/base/error.h"

MUST_CHECK bool validate_distribution(const void *value, struct error *error);
MUST_CHECK bool validate_outcomes(const void *value, struct error *error);
MUST_CHECK bool validate_gate(const void *value, struct error *error);
MUST_CHECK bool validate_limit(const void *value, struct error *error);
MUST_CHECK bool validate_case(const void *value, struct error *error);
MUST_CHECK bool validate_result(const void *value, struct error *error);

/* Whether a file still has every part that a verdict rests on. The schema's defaults cannot tell:
 * without its rules, a regression would read as a comparison with no gates, and pass. */
#pragma once

#include <jansson.h>

#include "scenarios/base/error.h"

/* `result` must have the schema's shape. The error names the part. */
MUST_CHECK bool parts_check(const json_t *result, struct error *error);

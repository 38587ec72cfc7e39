/* Renderings of a result whose command is "capacity". */
#pragma once

#include <jansson.h>

#include "compare/judge/capacity/capacity.h"
#include "scenarios/invocation.h"

/* Renders a search in a format that would otherwise show its trials' verdicts as the result's.
 * False, with nothing written, for any other result or format. */
bool capacity_render(const struct result *result, enum output_format format, struct text *out);

/* The answer, then each arm's trials and findings. */
void capacity_write_text(const struct result *result, struct text *out);

/* Gives a result's JSON the search's `capacity` and `complete`. */
void capacity_fill_json(const struct result *result, json_t *json);

/* One line, with its newline, on a trial that has just ended. It quotes nothing, since the record
 * still holds secrets then. */
void capacity_write_progress(const struct capacity_arm *arm, struct text *out);

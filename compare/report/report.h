/* Renderings of a result. Each appends to `out`, and needs nothing but the record. */
#pragma once

#include "compare/result/result.h"
#include "scenarios/invocation.h"

void report_render(const struct result *result, enum output_format format, struct text *out);

/* The plan and its expected time, in a few lines, for before the first round. */
void report_plan(const struct result_case *result_case, struct text *out);

/* A validated scenario for `abload check`: arms, requests, load, rules, and what is left to the
 * pilot. `plan` holds what is known without one. */
void report_check(const struct scenario *scenario, const struct plan *plan, struct text *out);

/* One line, with no newline, on the rounds so far of the case at `index`. */
void report_progress(const struct result *result, size_t index, struct text *out);

/* Renderings of a result. Each appends to `out`, and needs nothing but the record. */
#pragma once

#include "compare/study/assessment.h"
#include "scenarios/invocation.h"

void report_render(const struct assessment *assessment, enum output_format format,
                   struct text *out);

/* The plan and its expected time, in a few lines, for before the first round. It quotes nothing,
 * since the record still holds secrets then. */
void report_plan(const struct result *result, size_t index, struct text *out);

/* A validated scenario for `abload check`: arms, requests, load, rules, and what is left to the
 * pilot. `plan` holds what is known without one. */
void report_check(const struct scenario *scenario, const struct plan *plan, struct text *out);

/* A further case of a sweep: only the lines in which it differs from `previous`, which is
 * what report_check() wrote for the case before it. */
void report_check_changes(const char *previous, const char *current, struct text *out);

/* One line, with no newline, on the rounds so far of the case at `index`. */
void report_progress(const struct result *result, size_t index, struct text *out);

/* What `abload check` says of a valid scenario. */
#pragma once

#include "compare/result/plan.h"

/* A validated scenario for `abload check`: arms, requests, load, rules, and what is left to the
 * pilot. `plan` holds what is known without one. */
void report_check(const struct scenario *scenario, const struct plan *plan, struct text *out);

/* A further case of a sweep: only the lines in which it differs from `previous`, which is
 * what report_check() wrote for the case before it. */
void report_check_changes(const char *previous, const char *current, struct text *out);

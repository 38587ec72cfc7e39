/* Phrases that both conclusions and reports use. */
#pragma once

#include "compare/judge/verdict.h"
#include "compare/result/plan.h"

/* "h2 over TLS, 8 connections of 32 streams, 1 thread" */
void describe_load(const struct plan *plan, struct text *out);

/* "under 50.0 ms", "over 10.0k/s", or both */
void describe_limit(const struct limit *limit, enum metric metric, struct text *out);

/* "1 regression, 2 pass", from a count for each verdict */
const char *describe_verdicts(const size_t counts[VERDICT_REGRESSION + 1], struct arena *arena);

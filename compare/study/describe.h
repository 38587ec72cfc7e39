/* Phrases that both conclusions and reports use. */
#pragma once

#include "compare/result/plan.h"

/* "h2 over TLS, 8 connections of 32 streams, 1 thread" */
void describe_load(const struct plan *plan, struct text *out);

/* "under 50.0 ms", "over 10.0k/s", or both */
void describe_limit(const struct limit *limit, enum metric metric, struct text *out);

/* A plan in words. */
#pragma once

#include "compare/result/plan.h"

/* "h2 over TLS, 8 connections of 32 streams, 1 thread" */
void setup_describe_load(const struct plan *plan, struct text *out);

/* "under 50.0 ms", "over 10.0k/s", or both */
void setup_describe_limit(const struct limit *limit, enum metric metric, struct text *out);

/* Writes `value` behind a label, unless it is empty, and empties it. */
void setup_flush_field(struct text *out, const char *label, struct text *value);

/* The labelled lines of a plan. */
void setup_write_load(const struct plan *plan, struct text *out);
void setup_write_rounds(const struct plan *plan, size_t arm_count, struct text *out);
void setup_write_rules(const struct rules *rules, size_t arm_count, struct text *out);

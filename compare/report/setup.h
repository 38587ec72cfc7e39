/* A plan in words. */
#pragma once

#include "compare/result/result.h"

/* The plan and its expected time, in a few lines, for before the first round. It quotes nothing,
 * since the record still holds secrets then. */
void report_plan(const struct result *result, size_t index, struct text *out);

/* Writes `value` behind a label, unless it is empty, and empties it. */
void setup_flush_field(struct text *out, const char *label, struct text *value);

/* The labelled lines of a plan. */
void setup_write_load(const struct plan *plan, struct text *out);
void setup_write_rounds(const struct plan *plan, size_t arm_count, struct text *out);
void setup_write_rules(const struct rules *rules, const struct strings *request_names,
                       size_t arm_count, struct text *out);

/* The record as JSON. docs/results.md describes the format, and schema.c defines it. */
#pragma once

#include "compare/result/result.h"

#define RESULT_BYTES_MAX ((size_t)1 << 30)

/* The facts alone, which report_json() surrounds with what they mean. The caller owns the value. */
struct json_t *result_to_json(const struct result *result);

MUST_CHECK bool result_check_size(uint64_t bytes, struct error *error);

/* Reads a result file of this release or an earlier one, ignoring derived and unknown fields. The
 * caller frees it with result_free(); after a failure it is empty. The error does not name the
 * file. Memory is bounded in proportion to `length`. */
MUST_CHECK bool result_read(struct result *result, const char *bytes, size_t length,
                            struct error *error);

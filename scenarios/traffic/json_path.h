/* Finds one value in JSON text without building a tree. What lies before the value is only skipped,
 * and what follows it is not read, so this does not check that the whole is valid. */
#pragma once

#include "scenarios/base/memory.h"
#include "scenarios/base/text.h"

struct json_path;

/* Members and indexes only: $.order.items[0]['unit price']. NULL on failure. */
const struct json_path *json_path_parse(const char *text, struct arena *arena, struct error *error);

/* Where the value starts in `json`, which ends with a NUL; or NULL. */
const char *json_path_find(const struct json_path *path, const char *json);

/* The end of the value that starts at `at`, or NULL if it has none. */
const char *json_skip_value(const char *at);

const char *json_skip_blanks(const char *at);

bool json_text_is_number(const char *text, size_t length);

/* Appends the contents of a string, which is given with its quotes. False if it is not valid. */
MUST_CHECK bool json_unquote(const char *quoted, size_t length, struct text *out);

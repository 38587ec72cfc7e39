/* jansson values that cannot fail, and their layout in a file. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "scenarios/base/text.h"

/* null for NULL. Newlines and tabs stay; what else is not printable becomes an escape like \xff. */
json_t *json_from_string(const char *string);

/* Exact. null for NaN and infinity. */
json_t *json_from_double(double number);

/* The same of a derived figure, which keeps seven significant digits. */
json_t *json_from_figure(double figure);

/* Exact. From 2^63, which jansson's integers cannot hold, it is a string of digits. */
json_t *json_from_unsigned(uint64_t number);

/* Sets a member whose name is somebody else's text, and takes over `value`. */
void json_put(json_t *object, const char *name, json_t *value);

/* Appends indented JSON and a newline. What fits on a line gets one, and so does each item of an
 * array named `dense_name`, however long. Numbers have the fewest digits that read back exactly. */
void json_print(json_t *json, const char *dense_name, struct text *out);

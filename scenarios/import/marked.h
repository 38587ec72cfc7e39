/* Imported text, in which a template stands between two bytes that UTF-8 never has. So a ${ in the
 * input stays plain text until the scenario is written. */
#pragma once

#include <jansson.h>

#include "scenarios/base/memory.h"
#include "scenarios/base/text.h"

#define MARK_OPEN "\xfe"
#define MARK_CLOSE "\xff"

enum {
    VARIABLE_NAME_MAX = 100
};

/* Of the name that a shell would read at `at`; 0 if there is none, or it is too long. */
size_t variable_name_length(const char *at);

/* Adds what becomes ${env:NAME}. */
void marked_add_variable(struct text *text, const char *name, size_t length);

/* Adds a byte that was decoded from the input. A NUL, or one that would pass for a mark, becomes
 * another byte that marked_is_text() refuses. */
void marked_add_byte(struct text *text, unsigned char byte);

/* The same for `length` bytes. The result is never NULL. */
const char *marked_from_bytes(const char *bytes, size_t length, struct arena *arena);

/* The same for a JSON string. Any other value gives an empty text. */
const char *marked_from_json(const json_t *string, struct arena *arena);

/* As a value in a form. Templates stay as they are. */
const char *marked_form_encode(const char *marked, struct arena *arena);

/* The length of the plain text at `at`, and of the template there with its marks, or 0. */
size_t marked_plain_length(const char *at);
size_t marked_template_length(const char *at);

/* Whether a scenario can hold it: it is UTF-8, and has no plain $ just before a template. */
bool marked_is_text(const char *marked);

/* As a scenario has it, with ${...} for templates and $${ for a plain ${. */
const char *marked_render(const char *marked, struct arena *arena);

/* One written value on its way into a field, and the readers of each type. */
#pragma once

#include "scenarios/options/draft.h"

struct value {
    struct draft *draft;
    const struct option *option;
    void *owner, *field;
    struct place place;
    const char *key;    /* in a map: the header, metric or variable */
    const char *subkey; /* in a map within that: a limit's "min" or "max" */
    const char *text;
    size_t length; /* only a body may hold NUL bytes */
};

typedef bool value_reader(const struct value *value, struct error *error);

value_reader value_choice, value_choices, value_count, value_time, value_rate, value_pin;
value_reader value_text, value_pair;
value_reader value_file, value_folder, value_files, value_future_files, value_socket;
value_reader value_url, value_url_text, value_address, value_resolve;
value_reader value_path, value_method, value_header, value_body, value_body_file, value_status;
value_reader value_gate, value_limit, value_trait;

/* The word that `text` is, in any case; or NULL. `words` may be NULL. */
const struct word *word_find(const struct word *words, const char *text);

/* The value as a path to open: one in a scenario is relative to that file. */
const char *value_locate(const struct value *value);

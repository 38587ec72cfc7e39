#include "scenarios/reader/environment.h"

#include <stdlib.h>
#include <string.h>

#include "scenarios/input/reference.h"
#include "scenarios/options/secrets.h"

enum {
    FILLED_MAX_MIB = 16
};

static bool option_is_template(const struct option *option)
{
    enum option_type type = option->type;
    return (type == TYPE_PATH && option->scope == SCOPE_REQUEST) || type == TYPE_HEADERS ||
           type == TYPE_BODY || type == TYPE_EXPECTED_HEADERS || type == TYPE_EXPECTED_JSON;
}

static void plain_append(const struct value *value, struct text *out, const char *at,
                         const char *end)
{
    /* A URL's path becomes a template, which reads its own escapes. */
    bool unescapes = value->option->type != TYPE_URL;
    const char *escape = NULL;
    while (unescapes && (escape = memmem(at, (size_t)(end - at), "$${", 3))) {
        text_append(out, at, (size_t)(escape - at));
        at = escape + 1;
    }
    text_append(out, at, (size_t)(end - at));
}

/* Adds `contents` and, for a list or a NAME=VALUE, each part, since a message may quote one. */
static void forms_add(struct strings *forms, struct arena *arena, const char *contents,
                      bool is_list)
{
    strings_add(forms, arena, contents);
    for (const char *at = contents; is_list && *at; at += *at != '\0') {
        size_t length = strcspn(at, ",=<>");
        strings_add(forms, arena, arena_copy(arena, at, length));
        at += length;
    }
}

static bool variable_append(const struct value *value, struct reference reference, struct text *out,
                            struct error *error)
{
    if (!reference.end || !reference.name_length)
        return error_set(error, "write ${env:NAME}, or $${ for a plain ${");
    const char *name = arena_copy(value->builder->arena, reference.name, reference.name_length);
    if (value->option->type == TYPE_COMMAND)
        return error_set(error,
                         "the shell fills in a command's variables: write \"$%s\", not ${env:%s}",
                         name, name);
    const char *contents = getenv(name);
    if (!contents)
        return error_set(error, "the environment variable %s is not set", name);
    if (out->length > (size_t)FILLED_MAX_MIB << 20)
        return error_set(error, "is longer than %d MiB once filled in", FILLED_MAX_MIB);
    struct strings forms = {0};
    forms_add(&forms, value->builder->arena, contents,
              option_takes_list(value->option) && !value->key);
    for (size_t i = 0; value->builder->scenario && i < forms.count; i++)
        secrets_add(value->builder->scenario, forms.items[i], value->builder->arena);
    text_add(out, contents);
    return true;
}

/* A URL's path is a template, which fills in and percent-encodes its own references. */
static bool url_has_reached_path(const struct value *value, const struct text *filled)
{
    const char *authority = strstr(text_string(filled), "://");
    return value->option->type == TYPE_URL && authority && strpbrk(authority + 3, "/?");
}

bool environment_fill(struct value *value, struct error *error)
{
    const char *at = value->text;
    const char *end = at + value->length;
    if (option_is_template(value->option) || !strstr(at, "${"))
        return true;
    if (reference_find(at, end, "${matrix:").start)
        return error_set(error, "${matrix:NAME} works only in a scenario file");
    struct text filled = {0};
    bool is_filled = true;
    struct reference reference;
    while (is_filled && (reference = reference_find(at, end, "${env:")).start) {
        plain_append(value, &filled, at, reference.start);
        at = reference.start;
        if (url_has_reached_path(value, &filled))
            break;
        is_filled = variable_append(value, reference, &filled, error);
        at = reference.end;
    }
    if (is_filled) {
        plain_append(value, &filled, at, end);
        value->text = arena_string(value->builder->arena, text_string(&filled));
        value->length = filled.length;
    }
    text_free(&filled);
    return is_filled;
}

struct strings environment_secrets(const struct option *option, const char *text,
                                   struct arena *arena)
{
    struct strings forms = {0};
    const char *end = text + strlen(text);
    for (struct reference found = {.end = text};
         (found = reference_find(found.end, end, "${env:")).end;) {
        const char *contents = getenv(arena_copy(arena, found.name, found.name_length));
        if (contents)
            forms_add(&forms, arena, contents, option_takes_list(option));
    }
    return forms;
}

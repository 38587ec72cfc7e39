#include "scenarios/traffic/json_path.h"

#include <ctype.h>
#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEPTH_MAX = 32
};

struct json_step {
    const char *name; /* NULL for an index */
    size_t number;    /* the name's length, or the index */
};

struct json_path {
    size_t count;
    struct json_step steps[DEPTH_MAX];
};

/* ---- Parsing a path ---- */

/* Returns what follows the step, or NULL if there is none at `at`. */
static const char *step_parse(const char *at, struct json_step *step, struct arena *arena)
{
    if (at[0] == '[' && isdigit((unsigned char)at[1])) {
        char *end = NULL;
        step->number = strtoul(at + 1, &end, 10);
        return *end == ']' ? end + 1 : NULL;
    }
    bool is_quoted = at[0] == '[' && (at[1] == '\'' || at[1] == '"');
    const char *name = at + 1 + is_quoted;
    const char *end = is_quoted ? strchr(name, at[1]) : name + strcspn(name, ".[]*() ");
    if (is_quoted ? !end || end[1] != ']' : at[0] != '.' || end == name)
        return NULL;
    step->number = (size_t)(end - name);
    step->name = arena_copy(arena, name, step->number);
    return is_quoted ? end + 2 : end;
}

const struct json_path *json_path_parse(const char *text, struct arena *arena, struct error *error)
{
    struct json_path *path = arena_allocate(arena, 1, sizeof *path);
    const char *at = *text == '$' ? text + 1 : NULL;
    while (at && *at && path->count < DEPTH_MAX)
        at = step_parse(at, &path->steps[path->count++], arena);
    if (at && !*at)
        return path;
    error_set(error,
              "\"%s\" is not a path such as $.order.id, $.items[0] or $['a b']; it starts with $, "
              "and has up to %d members and indexes, but no wildcard or filter",
              text, DEPTH_MAX);
    return NULL;
}

/* ---- Scanning ---- */

const char *json_skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')
        at++;
    return at;
}

static inline const char *string_skip(const char *quote)
{
    static const bool stops[256] = {[0] = true, ['"'] = true, ['\\'] = true};
    for (const char *at = quote + 1;; at += 2) {
        while (!stops[(uint8_t)*at])
            at++;
        if (*at == '"')
            return at + 1;
        if (!at[0] || !at[1])
            return NULL;
    }
}

static const char *container_skip(const char *at)
{
    static const bool stops[256] = {
        [0] = true, ['"'] = true, ['{'] = true, ['}'] = true, ['['] = true, [']'] = true};
    size_t depth = 0;
    do {
        while (!stops[(uint8_t)*at])
            at++;
        if (!*at)
            return NULL;
        depth += (size_t)(*at == '{' || *at == '[') - (size_t)(*at == '}' || *at == ']');
        at = *at == '"' ? string_skip(at) : at + 1;
    } while (at && depth > 0);
    return at;
}

const char *json_skip_value(const char *at)
{
    if (*at == '"')
        return string_skip(at);
    if (*at == '{' || *at == '[')
        return container_skip(at);
    const char *end = at;
    while ((uint8_t)*end > ' ' && *end != ',' && *end != '}' && *end != ']')
        end++;
    return end > at ? end : NULL;
}

/* What follows the value at `at` and the comma after it, or NULL. */
static const char *item_skip(const char *at)
{
    at = json_skip_value(at);
    at = at ? json_skip_blanks(at) : "";
    return *at == ',' ? json_skip_blanks(at + 1) : NULL;
}

static bool key_is(const char *quoted, size_t length, const struct json_step *step)
{
    /* An escape only makes a key longer. */
    if (length - 2 <= step->number || !memchr(quoted, '\\', length))
        return length - 2 == step->number && memcmp(quoted + 1, step->name, step->number) == 0;
    struct text key = {0};
    bool is_same = json_unquote(quoted, length, &key) && key.length == step->number &&
                   memcmp(key.bytes, step->name, key.length) == 0;
    text_free(&key);
    return is_same;
}

static const char *member_find(const char *at, const struct json_step *step)
{
    while (at && *at == '"') {
        const char *end = string_skip(at);
        const char *colon = end ? json_skip_blanks(end) : "";
        if (*colon != ':')
            return NULL;
        const char *value = json_skip_blanks(colon + 1);
        if (key_is(at, (size_t)(end - at), step))
            return value;
        at = item_skip(value);
    }
    return NULL;
}

static const char *element_find(const char *at, size_t index)
{
    for (; at && index > 0; index--)
        at = item_skip(at);
    return at && *at != ']' ? at : NULL;
}

const char *json_path_find(const struct json_path *path, const char *json)
{
    const char *at = json_skip_blanks(strncmp(json, "\xef\xbb\xbf", 3) == 0 ? json + 3 : json);
    for (const struct json_step *step = path->steps; at && step < path->steps + path->count;
         step++) {
        if (*at != (step->name ? '{' : '['))
            return NULL;
        at = json_skip_blanks(at + 1);
        at = step->name ? member_find(at, step) : element_find(at, step->number);
    }
    return at;
}

/* ---- Values ---- */

/* NULL if there is none. */
static const char *digits_skip(const char *at, const char *end)
{
    const char *first = at;
    while (at < end && isdigit((unsigned char)*at))
        at++;
    return at > first ? at : NULL;
}

bool json_text_is_number(const char *text, size_t length)
{
    const char *end = text + length;
    const char *at = text + (length > 0 && *text == '-');
    at = at < end && *at == '0' ? at + 1 : digits_skip(at, end);
    if (at && at < end && *at == '.')
        at = digits_skip(at + 1, end);
    if (at && at + 1 < end && (*at == 'e' || *at == 'E'))
        at = digits_skip(at + 1 + (at[1] == '+' || at[1] == '-'), end);
    return at == end;
}

bool json_unquote(const char *quoted, size_t length, struct text *out)
{
    json_t *string = json_loadb(quoted, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    if (string)
        text_append(out, json_string_value(string), json_string_length(string));
    json_decref(string);
    return string != NULL;
}

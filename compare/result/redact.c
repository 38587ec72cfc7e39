#include "compare/result/redact.h"

#include <stdio.h>
#include <string.h>

#include "compare/result/schema.h"
#include "scenarios/options/held_fixed.h"
#include "scenarios/options/secrets.h"

struct redactor {
    const struct mask *mask;
    struct arena *arena;
    const struct result_case *within;
    struct pairs renamed;  /* each name that was masked, and what it became */
    struct strings masked; /* the same names, before they were made unique */
};

static bool name_is_taken(const struct pairs *renamed, const char *name)
{
    for (size_t i = 0; i < renamed->count; i++)
        if (strcmp(renamed->items[i].value, name) == 0)
            return true;
    return false;
}

static const char *name_redact(struct redactor *redactor, enum mask_scope scope, const char *name)
{
    const char *masked = mask_string(redactor->mask, scope, name, redactor->arena);
    if (!name || strcmp(masked, name) == 0)
        return name;
    const char *unique = pairs_find(&redactor->renamed, name);
    if (unique)
        return unique;
    size_t repeat = 1;
    for (size_t i = 0; i < redactor->masked.count; i++)
        repeat += strcmp(redactor->masked.items[i], masked) == 0;
    strings_add(&redactor->masked, redactor->arena, masked);
    unique = repeat == 1 ? masked : arena_format(redactor->arena, "%s#%zu", masked, repeat);
    while (name_is_taken(&redactor->renamed, unique))
        unique = arena_format(redactor->arena, "%s#%zu", masked, ++repeat);
    pairs_add(&redactor->renamed, redactor->arena, name, unique);
    return unique;
}

static const char *string_redact(struct redactor *redactor, enum wording wording,
                                 const char *string)
{
    if (wording == WORDING_OWN || wording == WORDING_HASHES)
        return string;
    if (wording == WORDING_NAME || wording == WORDING_LABEL)
        return name_redact(redactor, wording == WORDING_NAME ? MASK_SENTENCE : MASK_TEXT, string);
    return mask_string(redactor->mask, wording == WORDING_SENTENCE ? MASK_CAUSE : MASK_TEXT, string,
                       redactor->arena);
}

/* Lists may be borrowed from a scenario, or shared among cases, so each is changed in a copy. */
static void *items_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
    return count ? memcpy(arena_allocate(arena, count, size), items, count * size) : NULL;
}

static void pairs_redact(struct redactor *redactor, enum wording wording, struct pairs *pairs)
{
    struct pairs masked = {0};
    for (size_t i = 0; i < pairs->count; i++) {
        const char *key = name_redact(redactor, MASK_SENTENCE, pairs->items[i].key);
        pairs_add(&masked, redactor->arena, key,
                  string_redact(redactor, wording, pairs->items[i].value));
    }
    *pairs = masked;
}

static void value_redact(struct redactor *redactor, const struct shape *shape, void *value);

static void items_redact(struct redactor *redactor, const struct shape *item, char *items,
                         size_t count)
{
    for (size_t i = 0; i < count; i++)
        value_redact(redactor, item, items + i * item->size);
}

static void value_redact(struct redactor *redactor, const struct shape *shape, void *value)
{
    struct list list;
    if (schema_is_case(shape))
        redactor->within = value;
    switch (shape->kind) {
    case KIND_STRING:
        *(const char **)value = string_redact(redactor, shape->wording, *(const char **)value);
        break;
    case KIND_PAIRS:
        if (shape->wording != WORDING_OWN)
            pairs_redact(redactor, shape->wording, value);
        break;
    case KIND_OBJECT:
        for (size_t i = 0; i < shape->count; i++)
            value_redact(redactor, shape->fields[i].shape, (char *)value + shape->fields[i].offset);
        break;
    case KIND_CHARS:
        if (shape->wording == WORDING_NAME)
            snprintf(value, shape->size, "%s",
                     name_redact(redactor, MASK_SENTENCE, arena_string(redactor->arena, value)));
        break;
    case KIND_FEW:
        items_redact(redactor, shape->item, value, *schema_few_count(shape, value));
        break;
    case KIND_ARRAY:
    case KIND_NAMED:
    case KIND_ARMS:
        items_redact(redactor, shape->item, value, schema_name_count(shape, redactor->within));
        break;
    case KIND_LIST:
        memcpy(&list, value, sizeof list);
        list.items = items_copy(redactor->arena, list.items, list.count, shape->item->size);
        memcpy(value, &list, sizeof list);
        items_redact(redactor, shape->item, list.items, list.count);
        break;
    default: /* figures, and the names of protocols and ciphers */
        break;
    }
}

/* Of the settings, only a path is free text. What follows its "?" is a hash already. The
 * fingerprint stays: /api is the same load on a host named api. */
static void paths_redact(struct result_case *record, const struct mask *mask, struct arena *arena)
{
    for (size_t i = 0; i < record->held_fixed.count; i++) {
        struct pair *setting = &record->held_fixed.items[i];
        if (!held_fixed_is_path(setting->key) || !setting->value)
            continue;
        struct text path = {0};
        size_t length = strcspn(setting->value, "?");
        mask_append(mask, MASK_SENTENCE, setting->value, length, &path);
        text_add(&path, setting->value + length);
        setting->value = arena_string(arena, text_string(&path));
        text_free(&path);
    }
}

void redact_result(struct result *result, const struct mask *mask)
{
    struct redactor redactor = {.mask = mask, .arena = &result->arena};
    value_redact(&redactor, schema_result(), result);
    for (size_t i = 0; i < result->case_count; i++)
        paths_redact(&result->cases[i], mask, &result->arena);
}

static const char *path_mask(const struct mask *mask, const char *path, struct arena *arena)
{
    if (!path)
        return NULL;
    /* The whole first, since a secret may reach across the "?". */
    const char *shown = mask_string(mask, MASK_SENTENCE, path, arena);
    size_t length = strcspn(shown, "?");
    return arena_format(arena, "%.*s%s", (int)length, shown,
                        mask_string(mask, MASK_HASHED, shown + length, arena));
}

static void expectations_mask(const struct mask *mask, struct expectations *list,
                              struct arena *arena)
{
    list->items = items_copy(arena, list->items, list->count, sizeof *list->items);
    for (size_t i = 0; i < list->count; i++)
        list->items[i].text = mask_string(mask, MASK_HASHED, list->items[i].text, arena);
}

static void request_mask(const struct mask *mask, struct request *request, struct arena *arena)
{
    struct pairs headers = {0};
    for (size_t i = 0; i < request->headers.count; i++) {
        struct pair header = request->headers.items[i];
        const char *name = mask_string(mask, MASK_SENTENCE, header.key, arena);
        pairs_add(&headers, arena, name, mask_string(mask, MASK_HASHED, header.value, arena));
    }
    request->headers = headers;
    request->path = path_mask(mask, request->path, arena);
    request->expected_body = mask_string(mask, MASK_HASHED, request->expected_body, arena);
    expectations_mask(mask, &request->expected_headers, arena);
    expectations_mask(mask, &request->expected_json, arena);
    if (!request->body || mask->fragments.count == 0)
        return;
    struct text body = {0};
    mask_append(mask, MASK_HASHED, request->body, request->body_length, &body);
    request->body = arena_copy(arena, text_string(&body), body.length);
    request->body_length = body.length;
    text_free(&body);
}

struct pairs redact_held_fixed(const struct scenario *scenario, struct arena *arena)
{
    struct mask mask = {.is_for_hashes = true};
    /* Not the arms' environment: MODE=json must not change the hash of "application/json". Nor
     * what is written in a query or a body: ?key=1 and ?key=2 may be different loads. */
    struct strings headers = secrets_in_headers(scenario, &mask.arena);
    mask_add_secrets(&mask, &scenario->secrets);
    mask_add_secrets(&mask, &headers);
    struct scenario masked = *scenario;
    masked.requests = items_copy(&mask.arena, scenario->requests, scenario->request_count,
                                 sizeof *scenario->requests);
    masked.setup =
        items_copy(&mask.arena, scenario->setup, scenario->setup_count, sizeof *scenario->setup);
    for (size_t i = 0; scenario_request_at(&masked, i); i++)
        request_mask(&mask, scenario_request_at(&masked, i), &mask.arena);
    masked.arms[0].url.path = path_mask(&mask, scenario->arms[0].url.path, &mask.arena);
    masked.tls.ciphers = mask_string(&mask, MASK_SENTENCE, scenario->tls.ciphers, &mask.arena);
    masked.tls.groups = mask_string(&mask, MASK_SENTENCE, scenario->tls.groups, &mask.arena);
    struct pairs held = scenario_held_fixed(&masked, arena);
    mask_free(&mask);
    return held;
}

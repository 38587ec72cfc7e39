/* The values that a mask hides, and the forms that each may take. */
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "compare/result/mask.h"
#include "compare/result/mask_marks.h"
#include "compare/result/unescape.h"
#include "scenarios/options/credentials.h"
#include "scenarios/options/flags.h"
#include "scenarios/options/secrets.h"
#include "scenarios/reader/environment.h"
#include "scenarios/traffic/table.h"

enum {
    PART_MIN = 8,
    EVERY_FRAGMENT = 1,
    FEWEST_FRAGMENTS = FRAGMENT_MAX - 1 /* a step at which they still overlap */
};

static void form_add(struct mask *mask, const char *bytes, size_t length, size_t step,
                     unsigned marks)
{
    struct fragments *set = &mask->fragments;
    if (length > 0 && length <= FRAGMENT_MAX)
        fragments_add(set, bytes, length, marks | MARK_WHOLE);
    if (length > FRAGMENT_MAX) {
        size_t last = length - FRAGMENT_MAX;
        for (size_t at = 0; at < last; at += step)
            fragments_add(set, bytes + at, FRAGMENT_MAX,
                          marks | MARK_INSIDE | (at ? 0 : MARK_FIRST));
        fragments_add(set, bytes + last, FRAGMENT_MAX, marks | MARK_INSIDE | MARK_LAST);
    }
    if (step != EVERY_FRAGMENT || mask->is_for_hashes)
        return;
    for (size_t left = PART_MIN; left < length && left < FRAGMENT_MAX; left++) {
        fragments_add(set, bytes, left, marks | MARK_HEAD);
        fragments_add(set, bytes + length - left, left, marks | MARK_TAIL);
    }
}

/* Inside longer base64, as in "user:password", a value has one of three forms, by its offset. */
static void base64_add(struct mask *mask, const char *value, size_t length)
{
    unsigned char *padded = memory_allocate(length + 2, 1);
    unsigned char *encoded = memory_allocate(length + 4, 2);
    memcpy(padded + 2, value, length);
    for (size_t offset = 0; offset < 3; offset++) {
        int whole = EVP_EncodeBlock(encoded, padded + 2 - offset, (int)(offset + length));
        size_t first = (offset * 8 + 5) / 6;
        size_t end = (offset + length) * 8 / 6;
        if (offset == 0 && length > 1)
            form_add(mask, (char *)encoded, (size_t)whole, FEWEST_FRAGMENTS, 0);
        if (length > MASK_TINY_MAX)
            form_add(mask, (char *)encoded + first, end - first, FEWEST_FRAGMENTS, 0);
    }
    free(padded);
    free(encoded);
}

/* Empty if the value has no escapes. A text is searched both as it is and without its own. */
static struct text unescaped_make(const char *value, size_t length)
{
    struct text plain = {0};
    for (const char *at = value; at < value + length;) {
        struct unescaped next = unescape_next(at, value + length);
        text_append(&plain, next.bytes, next.length);
        at = next.end;
    }
    if (plain.length == length)
        text_free(&plain);
    return plain;
}

/* A server may echo a token without its scheme, one cookie, or one line of a key. */
static void parts_add(struct mask *mask, const char *value, unsigned marks)
{
    /* A URL is shown without its password and default port, and its host and path apart. */
    bool is_url = strncmp(value, "http://", 7) == 0 || strncmp(value, "https://", 8) == 0;
    for (const char *at = value; *at; at += *at != '\0') {
        size_t length = strcspn(at, is_url ? " ;=\r\n@:/?&" : " ;=\r\n");
        if (length >= PART_MIN)
            form_add(mask, at, length, FEWEST_FRAGMENTS, marks);
        at += length;
    }
}

static void secret_add(struct mask *mask, const char *value, unsigned marks)
{
    /* A server that reads a value often trims it. */
    value += strspn(value, " \t\r\n");
    size_t length = strlen(value);
    while (length > 0 && strchr(" \t\r\n", value[length - 1]))
        length--;
    struct text identity = {0};
    text_format(&identity, "%u %s", marks, value);
    bool is_new = length > 0 && fragments_is_new(&mask->fragments, identity.bytes, identity.length);
    text_free(&identity);
    if (!is_new)
        return;
    form_add(mask, value, length, EVERY_FRAGMENT, marks);
    base64_add(mask, value, length);
    parts_add(mask, value, marks);
    struct text plain = unescaped_make(value, length);
    if (plain.length > 0) {
        form_add(mask, plain.bytes, plain.length, EVERY_FRAGMENT, marks);
        base64_add(mask, plain.bytes, plain.length);
    }
    text_free(&plain);
}

void mask_add_secrets(struct mask *mask, const struct strings *secrets)
{
    for (size_t i = 0; i < secrets->count; i++)
        secret_add(mask, secrets->items[i], MARK_SETTING);
}

/* A file may hold millions of cells, so they get no base64 forms or parts. Short ones are left out,
 * since they would mask any number. */
static void cell_add(struct mask *mask, const char *cell, size_t length)
{
    if (!fragment_is_distinct(cell, length))
        return;
    struct text plain = unescaped_make(cell, length);
    form_add(mask, cell, length, FEWEST_FRAGMENTS, 0);
    form_add(mask, plain.bytes, plain.length, FEWEST_FRAGMENTS, 0);
    text_free(&plain);
}

/* The cells of a data file's column, or the credentials in the queries of a list. */
static void column_add(struct mask *mask, const struct table *table, size_t column)
{
    uintptr_t identity = (uintptr_t)&table->columns[column]; /* cases share their tables */
    if (!fragments_is_new(&mask->fragments, &identity, sizeof identity))
        return;
    for (size_t row = 0; row < table->row_count; row++) {
        const uint32_t *offset = &table->offsets[row * table->column_count + column];
        const char *cell = table->bytes + offset[0];
        const char *end = table->bytes + offset[1];
        if (!table->is_list)
            cell_add(mask, cell, (size_t)(end - cell));
        for (struct credential field = {.end = cell};
             table->is_list && (field = credential_find_in_request(field.end, end)).start;)
            cell_add(mask, field.start, (size_t)(field.end - field.start));
    }
}

static void tables_add(struct mask *mask, const struct scenario *scenario)
{
    const struct table *data = scenario->data;
    for (size_t i = 0; data && data->row_count > 0 && i < data->column_count; i++)
        if (secrets_in_column(scenario, i))
            column_add(mask, data, i);
    if (scenario->urls && scenario->urls->row_count > 0)
        column_add(mask, scenario->urls, 0);
}

/* A tiny value, as in WORKERS=1, is masked only after its name, unless that is a credential's. */
static void variable_add(struct mask *mask, struct pair variable)
{
    if (strlen(variable.value) > MASK_TINY_MAX ||
        credential_names_field(variable.key, strlen(variable.key)))
        secret_add(mask, variable.value, 0);
    else if (*variable.value)
        mask_add_name(mask, arena_format(&mask->arena, "%s=%s", variable.key, variable.value),
                      arena_format(&mask->arena, "%s=" MASK_SHOWN, variable.key));
}

void mask_add_scenario(struct mask *mask, const struct scenario *scenario)
{
    struct arena arena = {0};
    struct strings headers = secrets_in_headers(scenario, &arena);
    struct strings fields = secrets_in_fields(scenario, &arena);
    mask_add_secrets(mask, &scenario->secrets);
    for (size_t i = 0; i < headers.count; i++)
        secret_add(mask, headers.items[i], 0);
    for (size_t i = 0; i < fields.count; i++)
        if (strlen(fields.items[i]) > MASK_TINY_MAX) /* it is still hidden in its query */
            secret_add(mask, fields.items[i], 0);
    for (size_t arm = 0; arm < scenario->arm_count; arm++)
        for (size_t i = 0; i < scenario->arms[arm].env.count; i++)
            variable_add(mask, scenario->arms[arm].env.items[i]);
    tables_add(mask, scenario);
    arena_free(&arena);
}

void mask_add_invocation(struct mask *mask, const struct invocation *invocation)
{
    for (size_t i = 0; i < invocation->scenario_count; i++)
        mask_add_scenario(mask, &invocation->scenarios[i]);
    for (size_t i = 0; invocation->flags && i < invocation->flags->count; i++) {
        const struct flag *flag = &invocation->flags->items[i];
        if (flag->option->scope != SCOPE_INVOCATION)
            continue;
        struct strings secrets = environment_secrets(flag->option, flag->text, &mask->arena);
        mask_add_secrets(mask, &secrets);
    }
}

void mask_add_name(struct mask *mask, const char *name, const char *shown)
{
    if (name && *name && fragments_is_new(&mask->fragments, name, strlen(name)))
        pairs_add(&mask->names, &mask->arena, name, shown);
}

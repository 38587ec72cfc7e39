#include "scenarios/reader/sweep.h"

#include <ctype.h>
#include <string.h>

#include "scenarios/input/reference.h"

enum {
    CASES_MAX = 256,
    /* Bounds the size of all of a file's cases: 1 for each value and each 256 bytes. */
    WEIGHT_MAX = 1000000,
    BYTES_PER_WEIGHT = 256
};

static const char opening[] = "${matrix:";

/* What one pass over the document finds out, before anything is copied. */
struct scan {
    const struct sweep *sweep;
    size_t longest[SWEEP_VARIABLES_MAX];
    bool is_used[SWEEP_VARIABLES_MAX];
    size_t bytes;
};

/* A variable has a list of values, or just one. */
static size_t values_count(const struct node *values)
{
    return values->kind == NODE_LIST && values->count ? values->count : 1;
}

static const struct node *values_at(const struct node *values, size_t index)
{
    return values->kind == NODE_LIST && values->count ? values->entries[index].value : values;
}

/* The matrix's count if there is no such variable. */
static size_t variable_find(const struct node *matrix, struct reference reference)
{
    size_t index = reference.end ? 0 : matrix->count;
    while (index < matrix->count &&
           (strlen(matrix->entries[index].key) != reference.name_length ||
            memcmp(matrix->entries[index].key, reference.name, reference.name_length) != 0))
        index++;
    return index;
}

static bool value_is_plain(const struct node *value)
{
    return value->kind == NODE_TEXT && strlen(value->text) == value->length &&
           !reference_find(value->text, value->text + value->length, opening).start;
}

/* Returns the length of its longest value. */
static size_t variable_check(const struct sweep *sweep, const struct entry *variable)
{
    for (const char *at = variable->key; *at; at++)
        if (isspace((unsigned char)*at) || strchr("${}=,", *at))
            problems_add(sweep->problems, variable->place,
                         "matrix: the name \"%s\" cannot hold a space or any of ${}=,",
                         variable->key);
    if (sweep->candidates && strcmp(variable->key, "candidate") == 0)
        problems_add(sweep->problems, variable->place,
                     "matrix: `candidates` takes the name \"candidate\"; choose another");
    size_t longest = 0;
    for (size_t i = 0; i < values_count(variable->value); i++) {
        const struct node *value = values_at(variable->value, i);
        longest = value->length > longest ? value->length : longest;
        if (!value_is_plain(value))
            problems_add(sweep->problems, value->place,
                         "matrix: %s takes a list of plain values, such as [8, 64]", variable->key);
        for (size_t j = 0; j < i && i < CASES_MAX && value->kind == NODE_TEXT; j++)
            if (strcmp(values_at(variable->value, j)->text, value->text) == 0)
                problems_add(sweep->problems, value->place, "matrix: %s lists \"%s\" twice",
                             variable->key, value->text);
    }
    return longest;
}

static void reference_refuse(const struct sweep *sweep, struct reference reference,
                             struct place place)
{
    if (!reference.end) {
        problems_add(sweep->problems, place, "${matrix: has no closing }");
        return;
    }
    struct suggestion suggestion = {
        .typed = arena_copy(sweep->arena, reference.name, reference.name_length)};
    for (size_t i = 0; i < sweep->matrix->count; i++)
        suggestion_offer(&suggestion, sweep->matrix->entries[i].key);
    problems_add(sweep->problems, place, "unknown matrix variable \"%s\"%s", suggestion.typed,
                 suggestion_hint(&suggestion, "", "; list its values under `matrix`").text);
}

static void text_scan(struct scan *scan, const char *text, size_t length, struct place place)
{
    const char *end = text + length;
    scan->bytes += length;
    struct reference reference = reference_find(text, end, opening);
    for (; reference.start; reference = reference_find(reference.end, end, opening)) {
        size_t index = variable_find(scan->sweep->matrix, reference);
        if (index == scan->sweep->matrix->count) {
            reference_refuse(scan->sweep, reference, place);
            return;
        }
        scan->is_used[index] = true;
        scan->bytes += scan->longest[index];
    }
}

static void node_scan(struct scan *scan, const struct node *node)
{
    scan->bytes += BYTES_PER_WEIGHT;
    text_scan(scan, node->text, node->length, node->place);
    for (size_t i = 0; i < node->count; i++) {
        const struct entry *entry = &node->entries[i];
        if (entry->key)
            text_scan(scan, entry->key, strlen(entry->key), entry->place);
        node_scan(scan, entry->value);
    }
}

/* Returns the number of cases, or 0. */
static size_t sweep_check(const struct sweep *sweep, struct place place)
{
    struct scan scan = {.sweep = sweep};
    const struct node *matrix = sweep->matrix;
    size_t count = sweep->candidates ? sweep->candidates->count : 1;
    for (size_t i = 0; i < matrix->count; i++) {
        scan.longest[i] = variable_check(sweep, &matrix->entries[i]);
        if (count <= CASES_MAX)
            count *= values_count(matrix->entries[i].value);
    }
    node_scan(&scan, sweep->root);
    for (size_t i = 0; i < matrix->count; i++)
        if (!scan.is_used[i])
            problems_add(sweep->problems, matrix->entries[i].place,
                         "matrix: %s is never used; write ${matrix:%s} where its value belongs",
                         matrix->entries[i].key, matrix->entries[i].key);
    if (count > CASES_MAX)
        problems_add(sweep->problems, place, "more than %d cases in one file", CASES_MAX);
    else if (scan.bytes / BYTES_PER_WEIGHT > WEIGHT_MAX / count)
        problems_add(sweep->problems, place, "the cases expand to more than 1,000,000 values");
    else
        return count;
    return 0;
}

static struct node *node_copy(const struct node *node, struct arena *arena)
{
    struct node *copy = arena_allocate(arena, 1, sizeof *copy);
    *copy = *node;
    copy->entries = arena_allocate(arena, node->count + 1, sizeof *copy->entries);
    for (size_t i = 0; i < node->count; i++)
        copy->entries[i] = node->entries[i];
    return copy;
}

static const struct node *root_trim(const struct node *root, struct arena *arena)
{
    struct node *kept = node_copy(root, arena);
    kept->count = 0;
    for (size_t i = 0; i < root->count; i++)
        if (strcmp(root->entries[i].key, "matrix") != 0 &&
            strncmp(root->entries[i].key, "x-", 2) != 0)
            kept->entries[kept->count++] = root->entries[i];
    return kept;
}

struct sweep sweep_read(const struct node *root, struct arena *arena, struct problems *problems)
{
    static const struct node none = {.kind = NODE_MAP, .text = ""};
    struct sweep sweep = {arena, problems, root_trim(root, arena), &none, NULL, 0};
    const struct entry *matrix = node_entry(root, "matrix");
    const struct entry *candidates = node_entry(root, "candidates");
    if (candidates && node_entry(root, "candidate"))
        problems_add(problems, candidates->place, "give `candidate` or `candidates`, not both");
    else if (candidates && (candidates->value->kind != NODE_MAP || !candidates->value->count))
        problems_add(problems, candidates->place, "candidates: expected names, each with an arm");
    else if (candidates)
        sweep.candidates = candidates->value;
    if (matrix && matrix->value->kind != NODE_EMPTY) {
        if (matrix->value->kind != NODE_MAP || matrix->value->count > SWEEP_VARIABLES_MAX) {
            problems_add(problems, matrix->place,
                         "matrix: expected up to %d names with values, such as "
                         "\"connections: [8, 64]\"",
                         SWEEP_VARIABLES_MAX);
            return sweep;
        }
        sweep.matrix = matrix->value;
    }
    const struct entry *cause = matrix ? matrix : candidates;
    sweep.case_count = sweep_check(&sweep, cause ? cause->place : root->place);
    return sweep;
}

/* Fills in the text of `node`, or marks it refused. `cell` holds a value for each variable. */
static void text_fill(const struct sweep *sweep, const struct node *const *cell, struct node *node)
{
    const char *at = node->text;
    const char *end = at + node->length;
    struct text filled = {0};
    struct reference reference = reference_find(at, end, opening);
    for (; reference.start; reference = reference_find(at, end, opening)) {
        size_t index = variable_find(sweep->matrix, reference);
        node->is_refused = index == sweep->matrix->count || !value_is_plain(cell[index]);
        if (node->is_refused)
            break;
        text_append(&filled, at, (size_t)(reference.start - at));
        text_append(&filled, cell[index]->text, cell[index]->length);
        at = reference.end;
    }
    if (at != node->text) {
        text_append(&filled, at, (size_t)(end - at));
        node->text = arena_copy(sweep->arena, text_string(&filled), filled.length);
        node->length = filled.length;
    }
    text_free(&filled);
}

static void key_fill(const struct sweep *sweep, const struct node *const *cell,
                     const struct node *map, struct entry *entry)
{
    struct node key = {.text = entry->key, .length = strlen(entry->key)};
    text_fill(sweep, cell, &key);
    if (key.text != entry->key && node_entry(map, key.text))
        problems_add(sweep->problems, entry->place, "duplicate key \"%s\"", key.text);
    entry->key = key.text;
}

static struct node *node_fill(const struct sweep *sweep, const struct node *const *cell,
                              const struct node *node)
{
    struct node *copy = node_copy(node, sweep->arena);
    text_fill(sweep, cell, copy);
    for (size_t i = 0; i < copy->count; i++) {
        if (copy->entries[i].key)
            key_fill(sweep, cell, copy, &copy->entries[i]);
        copy->entries[i].value = node_fill(sweep, cell, copy->entries[i].value);
    }
    return copy;
}

const struct node *sweep_case(const struct sweep *sweep, size_t index, struct pairs *params)
{
    const struct node *cell[SWEEP_VARIABLES_MAX] = {0};
    size_t stride = sweep->case_count;
    for (size_t i = 0; i < sweep->matrix->count; i++) {
        const struct entry *variable = &sweep->matrix->entries[i];
        stride /= values_count(variable->value);
        cell[i] = values_at(variable->value, index / stride);
        index %= stride;
        pairs_add(params, sweep->arena, variable->key, cell[i]->text);
    }
    struct node *root = node_fill(sweep, cell, sweep->root);
    for (size_t i = 0; sweep->candidates && i < root->count; i++) {
        struct entry *entry = &root->entries[i];
        if (entry->value->count <= index || strcmp(entry->key, "candidates") != 0)
            continue;
        *entry = entry->value->entries[index];
        pairs_add(params, sweep->arena, "candidate", entry->key);
        entry->key = "candidate";
    }
    return root;
}

const char *sweep_name(const char *name, const struct pairs *params, struct arena *arena)
{
    for (size_t i = 0; i < params->count; i++)
        name = arena_format(arena, "%s%s%s=%s%s", name, i ? ", " : " [", params->items[i].key,
                            params->items[i].value, i + 1 == params->count ? "]" : "");
    return name;
}

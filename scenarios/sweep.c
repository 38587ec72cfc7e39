#include "scenarios/sweep.h"

#include <ctype.h>
#include <string.h>

#include "scenarios/input/reference.h"

enum {
    CASES_MAX = 256,
    /* Over all of a file's cases. A value weighs 1, and 1 more for each 256 bytes. */
    WEIGHT_MAX = 1000000,
    BYTES_PER_WEIGHT = 256
};

static const char opening[] = "${matrix:";

/* What one pass over the document finds out, before anything is copied. */
struct survey {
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
    return values->kind == NODE_LIST && values->count ? values->members[index].value : values;
}

/* The matrix's count if there is no such variable. */
static size_t variable_find(const struct node *matrix, struct reference reference)
{
    size_t index = reference.end ? 0 : matrix->count;
    while (index < matrix->count &&
           (strlen(matrix->members[index].key) != reference.name_length ||
            memcmp(matrix->members[index].key, reference.name, reference.name_length) != 0))
        index++;
    return index;
}

static bool value_is_sound(const struct node *value)
{
    return value->kind == NODE_TEXT && strlen(value->text) == value->length &&
           !reference_find(value->text, value->text + value->length, opening).start;
}

/* Returns the length of its longest value. */
static size_t variable_check(const struct sweep *sweep, const struct member *variable)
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
        if (!value_is_sound(value))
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
        suggestion_offer(&suggestion, sweep->matrix->members[i].key);
    problems_add(sweep->problems, place, "unknown matrix variable \"%s\"%s", suggestion.typed,
                 suggestion_hint(&suggestion, "", "; list its values under `matrix`").text);
}

static void text_survey(struct survey *survey, const char *text, size_t length, struct place place)
{
    const char *end = text + length;
    survey->bytes += length;
    struct reference reference = reference_find(text, end, opening);
    for (; reference.start; reference = reference_find(reference.end, end, opening)) {
        size_t index = variable_find(survey->sweep->matrix, reference);
        if (index == survey->sweep->matrix->count) {
            reference_refuse(survey->sweep, reference, place);
            return;
        }
        survey->is_used[index] = true;
        survey->bytes += survey->longest[index];
    }
}

static void node_survey(struct survey *survey, const struct node *node)
{
    survey->bytes += BYTES_PER_WEIGHT;
    text_survey(survey, node->text, node->length, node->place);
    for (size_t i = 0; i < node->count; i++) {
        const struct member *member = &node->members[i];
        if (member->key)
            text_survey(survey, member->key, strlen(member->key), member->place);
        node_survey(survey, member->value);
    }
}

/* Returns the number of cases, or 0. */
static size_t sweep_check(const struct sweep *sweep, struct place place)
{
    struct survey survey = {.sweep = sweep};
    const struct node *matrix = sweep->matrix;
    size_t count = sweep->candidates ? sweep->candidates->count : 1;
    for (size_t i = 0; i < matrix->count; i++) {
        survey.longest[i] = variable_check(sweep, &matrix->members[i]);
        if (count <= CASES_MAX)
            count *= values_count(matrix->members[i].value);
    }
    node_survey(&survey, sweep->root);
    for (size_t i = 0; i < matrix->count; i++)
        if (!survey.is_used[i])
            problems_add(sweep->problems, matrix->members[i].place,
                         "matrix: %s is never used; write ${matrix:%s} where its value belongs",
                         matrix->members[i].key, matrix->members[i].key);
    if (count > CASES_MAX)
        problems_add(sweep->problems, place, "more than %d cases in one file", CASES_MAX);
    else if (survey.bytes / BYTES_PER_WEIGHT > WEIGHT_MAX / count)
        problems_add(sweep->problems, place, "the cases expand to more than 1,000,000 values");
    else
        return count;
    return 0;
}

static struct node *node_copy(const struct node *node, struct arena *arena)
{
    struct node *copy = arena_allocate(arena, 1, sizeof *copy);
    *copy = *node;
    copy->members = arena_allocate(arena, node->count + 1, sizeof *copy->members);
    for (size_t i = 0; i < node->count; i++)
        copy->members[i] = node->members[i];
    return copy;
}

static const struct node *root_trim(const struct node *root, struct arena *arena)
{
    struct node *kept = node_copy(root, arena);
    kept->count = 0;
    for (size_t i = 0; i < root->count; i++)
        if (strcmp(root->members[i].key, "matrix") != 0 &&
            strncmp(root->members[i].key, "x-", 2) != 0)
            kept->members[kept->count++] = root->members[i];
    return kept;
}

struct sweep sweep_read(const struct node *root, struct arena *arena, struct problems *problems)
{
    static const struct node none = {.kind = NODE_MAP, .text = ""};
    struct sweep sweep = {arena, problems, root_trim(root, arena), &none, NULL, 0};
    const struct member *matrix = node_member(root, "matrix");
    const struct member *candidates = node_member(root, "candidates");
    if (candidates && node_member(root, "candidate"))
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
    const struct member *cause = matrix ? matrix : candidates;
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
        node->is_refused = index == sweep->matrix->count || !value_is_sound(cell[index]);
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
                     const struct node *map, struct member *member)
{
    struct node key = {.text = member->key, .length = strlen(member->key)};
    text_fill(sweep, cell, &key);
    if (key.text != member->key && node_member(map, key.text))
        problems_add(sweep->problems, member->place, "duplicate key \"%s\"", key.text);
    member->key = key.text;
}

static struct node *node_fill(const struct sweep *sweep, const struct node *const *cell,
                              const struct node *node)
{
    struct node *copy = node_copy(node, sweep->arena);
    text_fill(sweep, cell, copy);
    for (size_t i = 0; i < copy->count; i++) {
        if (copy->members[i].key)
            key_fill(sweep, cell, copy, &copy->members[i]);
        copy->members[i].value = node_fill(sweep, cell, copy->members[i].value);
    }
    return copy;
}

const struct node *sweep_case(const struct sweep *sweep, size_t index, struct pairs *params)
{
    const struct node *cell[SWEEP_VARIABLES_MAX] = {0};
    size_t stride = sweep->case_count;
    for (size_t i = 0; i < sweep->matrix->count; i++) {
        const struct member *variable = &sweep->matrix->members[i];
        stride /= values_count(variable->value);
        cell[i] = values_at(variable->value, index / stride);
        index %= stride;
        pairs_add(params, sweep->arena, variable->key, cell[i]->text);
    }
    struct node *root = node_fill(sweep, cell, sweep->root);
    for (size_t i = 0; sweep->candidates && i < root->count; i++) {
        struct member *member = &root->members[i];
        if (member->value->count <= index || strcmp(member->key, "candidates") != 0)
            continue;
        *member = member->value->members[index];
        pairs_add(params, sweep->arena, "candidate", member->key);
        member->key = "candidate";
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

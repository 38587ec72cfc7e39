#include "compare/result/record.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compare/result/hdr.h"
#include "compare/result/schema.h"
#include "compare/result/upgrade.h"
#include "compare/result/validate.h"

/* Lists and histograms are far larger in memory than in a file. Real ones stay within this. */
enum {
    BUDGET_BASE_BYTES = 32 << 20,
    BUDGET_PER_FILE_BYTE = 128
};

struct reader {
    struct arena *arena;
    struct error *error;
    const struct result_case *within;
    uint64_t budget_bytes;
    struct text path; /* of the value being read; a failure leaves it there */
};

/* `json` is NULL for a missing value. `value` is zeroed beforehand. */
static bool value_read(struct reader *reader, const struct shape *shape, json_t *json, void *value);

static bool expect(struct reader *reader, bool holds, const char *what)
{
    return holds || error_set(reader->error, "expected %s", what);
}

static bool budget_spend(struct reader *reader, uint64_t bytes)
{
    if (bytes > reader->budget_bytes)
        return error_set(reader->error, "it would take more memory than a file of its size can");
    reader->budget_bytes -= bytes;
    return true;
}

static bool unsigned_parse(const json_t *json, uint64_t *number)
{
    const char *digits = json_string_value(json);
    if (!digits) {
        *number = (uint64_t)json_integer_value(json);
        return json_is_integer(json) && json_integer_value(json) >= 0;
    }
    errno = 0;
    *number = strtoull(digits, NULL, 10);
    return errno == 0 && *number > INT64_MAX && !digits[strspn(digits, "0123456789")];
}

static bool unsigned_read(struct reader *reader, size_t size, const json_t *json, void *value)
{
    uint64_t number;
    if (!unsigned_parse(json, &number) || number > UINT64_MAX >> (64 - 8 * size))
        return error_set(reader->error, "expected a whole number from 0 and below 2^%zu", 8 * size);
    if (size == sizeof(uint16_t))
        *(uint16_t *)value = (uint16_t)number;
    else if (size == sizeof(uint32_t))
        *(uint32_t *)value = (uint32_t)number;
    else
        *(uint64_t *)value = number;
    return true;
}

static bool enum_read(struct reader *reader, const struct shape *shape, const char *name,
                      unsigned *value)
{
    for (*value = 0; *value < shape->count; ++*value)
        if (strcmp(schema_name(shape, *value, NULL), name) == 0)
            return true;
    return error_set(reader->error, "expected a name that this release knows, such as \"%s\"",
                     schema_name(shape, 0, NULL));
}

static bool bins_read(struct reader *reader, const char *base64, struct distribution *into)
{
    struct distribution decoded = {0};
    if (!hdr_decode(&decoded, base64, reader->arena, reader->error))
        return false;
    into->bins = decoded.bins;
    into->bin_count = decoded.bin_count;
    return budget_spend(reader, decoded.bin_count * sizeof *decoded.bins);
}

/* The kinds that are stored as strings. */
static bool string_read(struct reader *reader, const struct shape *shape, const char *string,
                        void *value)
{
    if (!string)
        return expect(reader, false, "a string");
    switch (shape->kind) {
    case KIND_CHARS:
        snprintf(value, shape->size, "%s", string);
        return true;
    case KIND_ENUM:
        return enum_read(reader, shape, string, value);
    case KIND_CPUS:
        return expect(reader, cpus_parse(value, string, reader->error), "CPUs such as \"0-3,8\"");
    case KIND_BINS:
        return bins_read(reader, string, value);
    default:
        *(const char **)value = arena_string(reader->arena, string);
        return true;
    }
}

static bool pairs_read(struct reader *reader, json_t *json, struct pairs *pairs)
{
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        const char *value = json_string_value(json_object_iter_value(at));
        if (!value)
            return expect(reader, false, "only strings");
        pairs_add(pairs, reader->arena, json_object_iter_key(at), value);
    }
    return expect(reader, json_is_object(json), "an object");
}

static void path_cut(struct text *path, size_t length)
{
    path->length = length;
    path->bytes[length] = '\0';
}

static bool member_read(struct reader *reader, json_t *object, const struct field *field,
                        char *base)
{
    if (object && !json_is_object(object))
        return expect(reader, false, "an object");
    size_t length = reader->path.length;
    text_add(&reader->path, length ? "." : "");
    text_add(&reader->path, field->name);
    json_t *json = json_object_get(object, field->name);
    if (field->is_required && (!json || json_is_null(json)))
        return error_set(reader->error, "it is missing");
    if (!value_read(reader, field->shape, json, base + field->offset))
        return false;
    path_cut(&reader->path, length);
    return true;
}

static bool object_read(struct reader *reader, const struct shape *shape, json_t *json, void *value)
{
    if (schema_is_case(shape))
        reader->within = value;
    for (size_t i = 0; i < shape->count; i++)
        if (!member_read(reader, json, &shape->fields[i], value))
            return false;
    return !shape->check || shape->check(value, reader->error);
}

static bool named_read(struct reader *reader, const struct shape *shape, json_t *json, void *items)
{
    for (size_t i = 0; i < schema_name_count(shape, reader->within); i++) {
        struct field field = {schema_name(shape, i, reader->within), i * shape->item->size,
                              shape->item, false};
        if (!member_read(reader, json, &field, items))
            return false;
    }
    return true;
}

static bool items_read(struct reader *reader, const struct shape *item, json_t *json, char *items,
                       size_t count)
{
    if (json && (!json_is_array(json) || json_array_size(json) != count))
        return error_set(reader->error, "expected an array of %zu", count);
    size_t length = reader->path.length;
    for (size_t i = 0; i < count; i++) {
        text_format(&reader->path, "[%zu]", i);
        if (!value_read(reader, item, json_array_get(json, i), items + i * item->size))
            return false;
        path_cut(&reader->path, length);
    }
    return true;
}

static bool few_read(struct reader *reader, const struct shape *shape, json_t *json, void *value)
{
    size_t count = json_array_size(json);
    if (count > shape->count)
        return error_set(reader->error, "expected an array of at most %zu", shape->count);
    *schema_few_count(shape, value) = count;
    return items_read(reader, shape->item, json, value, count);
}

static bool list_read(struct reader *reader, const struct shape *shape, json_t *json, void *value)
{
    if (!json_is_array(json))
        return expect(reader, false, "an array");
    bool is_counted = shape->kind == KIND_LIST;
    struct list list = {.count = json_array_size(json)};
    if (!is_counted && reader->within)
        list.count = reader->within->request_names.count;
    /* As arena_extend() would have left it, so that the list can go on growing. */
    size_t capacity = 1;
    while (capacity < list.count)
        capacity *= 2;
    if (!budget_spend(reader, (uint64_t)capacity * shape->item->size))
        return false;
    list.items = arena_allocate(reader->arena, capacity, shape->item->size);
    memcpy(value, &list, is_counted ? sizeof list : sizeof list.items);
    return items_read(reader, shape->item, json, list.items, list.count);
}

static bool value_read(struct reader *reader, const struct shape *shape, json_t *json, void *value)
{
    json_t *given = json_is_null(json) ? NULL : json;
    switch (shape->kind) {
    case KIND_BOOL:
        *(bool *)value = json_is_true(json);
        return expect(reader, !json || json_is_boolean(json), "true or false");
    case KIND_UNSIGNED:
        return !json || unsigned_read(reader, shape->size, json, value);
    case KIND_FIGURE:
    case KIND_NUMBER:
        if (json || shape->kind == KIND_FIGURE)
            *(double *)value = given ? json_number_value(given) : NAN;
        return expect(reader, !given || json_is_number(given), "a number or null");
    case KIND_PAIRS:
        return !given || pairs_read(reader, given, value);
    case KIND_OBJECT:
        return object_read(reader, shape, given, value);
    case KIND_FEW:
        return few_read(reader, shape, json, value);
    case KIND_ARRAY:
        return items_read(reader, shape->item, given, value, shape->count);
    case KIND_NAMED:
    case KIND_ARMS:
        return named_read(reader, shape, given, value);
    case KIND_LIST:
    case KIND_REQUESTS:
        return !given || list_read(reader, shape, given, value);
    default:
        return !given || string_read(reader, shape, json_string_value(given), value);
    }
}

static bool syntax_explain(const char *bytes, size_t length, const json_error_t *syntax,
                           struct error *error)
{
    size_t start = 0;
    while (start < length && bytes[start] && strchr(" \t\r\n", bytes[start]))
        start++;
    if (start == length)
        return error_set(error, "it is empty");
    if (bytes[start] != '{')
        return error_set(error, "it is not an abload result: write one with --json FILE");
    /* A cut in the middle of a character leaves up to three bytes that jansson does not count. */
    enum json_error_code code = json_error_code(syntax);
    size_t unread = length - (size_t)syntax->position;
    if (code == json_error_premature_end_of_input ||
        (code == json_error_invalid_syntax && unread == 0) ||
        (code == json_error_invalid_utf8 && unread <= 3))
        return error_set(error, "it is cut off: the JSON ends too early, on line %d", syntax->line);
    struct text cause = {0};
    text_add_printable(&cause, syntax->text, strlen(syntax->text));
    error_set(error, "line %d: it is not valid JSON: %s", syntax->line, text_string(&cause));
    text_free(&cause);
    return false;
}

static bool format_check(const json_t *json, struct error *error)
{
    json_int_t format = json_integer_value(json_object_get(json, "format"));
    if (!format && json_object_get(json, "format") && json_object_get(json, "cases"))
        return error_set(error, "format: expected a whole number from 1, with no point or quotes");
    if (format < 1)
        return error_set(error, "it is JSON, but not an abload result: it has no format number");
    if (format > RESULT_FORMAT)
        return error_set(error,
                         "it has format %" JSON_INTEGER_FORMAT ", from a newer abload; this one "
                         "reads up to format %d, so upgrade it",
                         format, RESULT_FORMAT);
    return true;
}

static bool record_read(struct result *result, json_t *json, size_t length, struct error *error)
{
    struct reader reader = {
        .arena = &result->arena,
        .error = error,
        .budget_bytes = BUDGET_BASE_BYTES + (uint64_t)length * BUDGET_PER_FILE_BYTE,
    };
    bool is_read =
        value_read(&reader, schema_result(), json, result) && validate_is_whole(json, error);
    if (!is_read) {
        if (reader.path.length)
            error_prefix(error, "%s", reader.path.bytes);
        error_prefix(error, "it is a damaged result");
        result_free(result);
    }
    result_upgrade(result);
    text_free(&reader.path);
    return is_read;
}

bool result_check_size(uint64_t bytes, struct error *error)
{
    return bytes <= RESULT_BYTES_MAX ||
           error_set(error, "it is larger than 1 GiB, the most that a result may be");
}

bool result_read(struct result *result, const char *bytes, size_t length, struct error *error)
{
    *result = (struct result){0};
    if (!result_check_size(length, error))
        return false;
    if (length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0) {
        bytes += 3;
        length -= 3;
    }
    json_error_t syntax;
    json_t *json = json_loadb(bytes, length, JSON_REJECT_DUPLICATES, &syntax);
    if (!json)
        return syntax_explain(bytes, length, &syntax, error);
    bool is_read = format_check(json, error) && record_read(result, json, length, error);
    json_decref(json);
    return is_read;
}

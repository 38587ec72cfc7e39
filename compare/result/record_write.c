#include "compare/result/record.h"

#include <string.h>

#include "compare/result/hdr.h"
#include "compare/result/json.h"
#include "compare/result/schema.h"

/* Passed by value, so that what a shape sets holds only within it. */
struct writer {
    const struct result_case *within;
    bool is_sparse;
};

static json_t *value_write(struct writer writer, const struct shape *shape, const void *value);

static uint64_t unsigned_load(const void *value, size_t size)
{
    if (size == sizeof(uint16_t))
        return *(const uint16_t *)value;
    return size == sizeof(uint32_t) ? *(const uint32_t *)value : *(const uint64_t *)value;
}

/* Frees the text. */
static json_t *text_write(struct text *text)
{
    json_t *json = text->length ? json_from_string(text->bytes) : json_null();
    text_free(text);
    return json;
}

static json_t *pairs_write(const struct pairs *pairs)
{
    json_t *object = json_object();
    for (size_t i = 0; i < pairs->count; i++)
        json_put(object, pairs->items[i].key, json_from_string(pairs->items[i].value));
    return object;
}

static bool is_default(const struct shape *shape, const json_t *json)
{
    switch (shape->kind) {
    case KIND_UNSIGNED:
    case KIND_NUMBER:
        return json_is_integer(json) && json_integer_value(json) == 0;
    case KIND_ENUM:
        return strcmp(json_string_value(json), schema_name(shape, 0, NULL)) == 0;
    case KIND_ARRAY:
        for (size_t i = 0; i < shape->count; i++)
            if (!is_default(shape->item, json_array_get(json, i)))
                return false;
        return true;
    case KIND_FEW:
    case KIND_LIST:
        return json_array_size(json) == 0;
    default:
        return json_is_null(json) || json_is_false(json) ||
               (json_is_object(json) && json_object_size(json) == 0);
    }
}

static void member_write(struct writer writer, json_t *object, const char *name,
                         const struct shape *shape, const void *value, bool is_required)
{
    json_t *json = value_write(writer, shape, value);
    if (is_required || !writer.is_sparse || !is_default(shape, json))
        json_object_set(object, name, json);
    json_decref(json);
}

static json_t *object_write(struct writer writer, const struct shape *shape, const char *value)
{
    json_t *object = json_object();
    for (const struct field *field = shape->fields; field < shape->fields + shape->count; field++)
        member_write(writer, object, field->name, field->shape, value + field->offset,
                     field->is_required);
    return object;
}

static json_t *named_write(struct writer writer, const struct shape *shape, const char *items)
{
    json_t *object = json_object();
    for (size_t i = 0; i < schema_name_count(shape, writer.within); i++)
        member_write(writer, object, schema_name(shape, i, writer.within), shape->item,
                     items + i * shape->item->size, false);
    return object;
}

static json_t *items_write(struct writer writer, const struct shape *item, const char *items,
                           size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, value_write(writer, item, items + i * item->size));
    return array;
}

static json_t *value_write(struct writer writer, const struct shape *shape, const void *value)
{
    struct text text = {0};
    struct list list;
    writer.is_sparse |= shape->is_sparse;
    if (schema_is_case(shape))
        writer.within = value;

    switch (shape->kind) {
    case KIND_BOOL:
        return json_boolean(*(const bool *)value);
    case KIND_UNSIGNED:
        return json_from_unsigned(unsigned_load(value, shape->size));
    case KIND_FIGURE:
    case KIND_NUMBER:
        return json_from_double(*(const double *)value);
    case KIND_STRING:
        return json_from_string(*(const char *const *)value);
    case KIND_CHARS:
        text_append(&text, value, strnlen(value, shape->size));
        return text_write(&text);
    case KIND_FEW:
        return items_write(writer, shape->item, value, *schema_few_count(shape, (void *)value));
    case KIND_ENUM:
        return json_string(schema_name(shape, unsigned_load(value, shape->size), NULL));
    case KIND_CPUS:
        if (cpus_count(value))
            cpus_format(value, &text);
        return text_write(&text);
    case KIND_PAIRS:
        return pairs_write(value);
    case KIND_BINS:
        if (((const struct distribution *)value)->bin_count)
            hdr_encode(value, &text);
        return text_write(&text);
    case KIND_OBJECT:
        return object_write(writer, shape, value);
    case KIND_ARRAY:
        return items_write(writer, shape->item, value, shape->count);
    case KIND_NAMED:
    case KIND_ARMS:
        return named_write(writer, shape, value);
    case KIND_LIST:
        memcpy(&list, value, sizeof list);
        return items_write(writer, shape->item, list.items, list.count);
    case KIND_REQUESTS:
        memcpy(&list.items, value, sizeof list.items);
        if (list.items && writer.within)
            return items_write(writer, shape->item, list.items, writer.within->request_names.count);
    }
    return json_null();
}

json_t *result_to_json(const struct result *result)
{
    json_t *json = json_pack("{si}", "format", RESULT_FORMAT);
    json_object_update_new(json, value_write((struct writer){0}, schema_result(), result));
    return json;
}

/* What a request expects of its reply, and the pause before it. */
#include <string.h>

#include "scenarios/base/units.h"
#include "scenarios/reader/value.h"
#include "scenarios/traffic/json_path.h"

#define THINK_MAX_NS (3600 * NS_PER_S)

enum {
    EXPECTATIONS_MAX = 100
};

bool value_expectation(const struct value *value, struct error *error)
{
    struct builder *builder = value->builder;
    struct expectations *list = value->field;
    const char *key = arena_string(builder->arena, value->key);
    struct expectation expectation = {.text =
                                          value_trim(builder->arena, value->text, value->length)};
    if (list->count == EXPECTATIONS_MAX)
        return error_set(error, "a request can have at most %d", EXPECTATIONS_MAX);
    if (value->option->type == TYPE_EXPECTED_HEADERS)
        expectation.from.header = key;
    else if ((expectation.from.path = json_path_parse(key, builder->arena, error)))
        expectation.from.json = key;
    else
        return false;
    list->items = arena_extend(builder->arena, list->items, list->count, sizeof *list->items);
    list->items[list->count++] = expectation;
    builder_record(builder, (struct assignment){expectation.text, value->option, value->place,
                                                builder->layer, false});
    return true;
}

bool value_pause(const struct value *value, struct error *error)
{
    struct arena *arena = value->builder->arena;
    struct pause *pause = value->field;
    size_t length = strcspn(value->text, "-");
    const char *first = value_trim(arena, value->text, length);
    const char *last = value->text[length]
                           ? value_trim(arena, value->text + length + 1, value->length - length - 1)
                           : first;
    /* In 20-80ms, the one unit is for both. */
    if (*first && !first[strspn(first, "0123456789.")])
        first = arena_format(arena, "%s%s", first, last + strspn(last, "0123456789. "));
    if (!*first || !units_parse_time(first, &pause->min_ns, error) ||
        !units_parse_time(last, &pause->max_ns, error) || pause->min_ns > pause->max_ns ||
        pause->max_ns > THINK_MAX_NS)
        return error_set(error,
                         "\"%s\" is not a time of up to 1h, or a range such as 20ms-80ms with the "
                         "shorter time first",
                         value->text);
    return true;
}

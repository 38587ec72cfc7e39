#include "tests/fuzz/support/json_mutate.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios/base/memory.h"
#include "scenarios/base/random.h"

struct slot {
    json_t *parent, *value;
    const char *key; /* NULL in an array */
    size_t index;
};

/* One value of a tree, chosen uniformly as the tree is walked. */
struct choice {
    uint64_t seed, seen;
    struct slot slot;
};

static void choice_offer(struct choice *choice, struct slot slot)
{
    choice->seen++;
    if (slot.parent && random_at(choice->seed, choice->seen) % (choice->seen - 1) == 0)
        choice->slot = slot;
    for (size_t i = 0; i < json_array_size(slot.value); i++)
        choice_offer(choice, (struct slot){slot.value, json_array_get(slot.value, i), NULL, i});
    for (void *at = json_object_iter(slot.value); at; at = json_object_iter_next(slot.value, at))
        choice_offer(choice, (struct slot){slot.value, json_object_iter_value(at),
                                           json_object_iter_key(at), 0});
}

static struct slot slot_choose(json_t *root, uint64_t seed)
{
    struct choice choice = {.seed = seed};
    choice_offer(&choice, (struct slot){.value = root});
    return choice.slot;
}

static json_t *value_vary(json_t *root, const json_t *value, uint64_t seed)
{
    static const char *const extremes[] = {"null",
                                           "0",
                                           "1",
                                           "-1",
                                           "[]",
                                           "{}",
                                           "\"\"",
                                           "1e308",
                                           "4294967295",
                                           "9223372036854775807",
                                           "1e-308",
                                           "-1e308",
                                           "\"\\u001b<|\\n\\u009b\""};
    uint64_t draw = random_at(seed, 1);
    if (seed % 4 == 0)
        return json_loads(extremes[draw % COUNT_OF(extremes)], JSON_DECODE_ANY, NULL);
    if (seed % 4 == 1 || !(json_is_number(value) || json_is_boolean(value)))
        return json_deep_copy(slot_choose(root, draw).value);
    if (json_is_boolean(value))
        return json_boolean(json_is_false(value));
    return json_integer((json_int_t)(draw >> (1 + random_at(seed, 2) % 63)));
}

static void slot_mutate(json_t *root, struct slot slot, uint64_t seed)
{
    bool removes = random_at(seed, 0) % 8 == 0;
    if (slot.key && removes)
        json_object_del(slot.parent, slot.key);
    else if (slot.key)
        json_object_set_new(slot.parent, slot.key, value_vary(root, slot.value, seed));
    else if (removes)
        json_array_remove(slot.parent, slot.index);
    else if (seed % 3 == 0)
        json_array_set_new(slot.parent, slot.index, value_vary(root, slot.value, seed));
    else
        json_array_insert_new(slot.parent, slot.index, json_deep_copy(slot.value));
}

size_t json_mutate(uint8_t *bytes, size_t length, size_t capacity, uint64_t seed)
{
    json_t *root = json_loadb((const char *)bytes, length, 0, NULL);
    struct slot slot = slot_choose(root, random_at(seed, 0));
    if (slot.parent)
        slot_mutate(root, slot, random_at(seed, 1));
    char *text = slot.parent ? json_dumps(root, JSON_COMPACT) : NULL;
    size_t written = text && strlen(text) < capacity ? strlen(text) : 0;
    if (written)
        memcpy(bytes, text, written + 1);
    free(text);
    json_decref(root);
    return written;
}

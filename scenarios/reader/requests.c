#include "scenarios/reader/requests.h"

#include <string.h>

#include "scenarios/reader/assign.h"
#include "scenarios/reader/keys.h"

enum {
    SETUP_MAX = 100
};

struct written {
    const char *name;
    uint32_t weight;
};

static const struct option keys[] = {
    {.key = "name",
     .type = TYPE_TEXT,
     OPTION_FIELD(struct written, name),
     .help = "the journey's name in results"},
    {.key = "weight",
     .type = TYPE_COUNT,
     OPTION_FIELD(struct written, weight),
     .min = 1,
     .max = WEIGHT_MAX,
     .help = "its share of the journeys"},
    /* It has no value of its own to read. */
    {.key = "steps", .type = TYPE_IGNORED, .help = "its requests, in order"},
};

const struct option *journey_key_at(size_t index)
{
    return index < COUNT_OF(keys) ? &keys[index] : NULL;
}

static bool list_check(struct builder *builder, const struct entry *entry, size_t most,
                       const char *item)
{
    const struct node *list = entry->value;
    if (list->kind == NODE_LIST && list->count > 0 && list->count <= most)
        return true;
    bool is_number = list->kind == NODE_TEXT && strcmp(entry->key, "requests") == 0;
    problems_add(builder->problems, entry->place,
                 "%s: expected a list of 1 to %zu items such as \"- %s\"%s", entry->key, most, item,
                 is_number ? "; a number of requests is load.requests" : "");
    return false;
}

static void key_forbid(struct builder *builder, const struct entry *item, const char *key,
                       const char *why)
{
    const struct entry *entry = node_entry(item->value, key);
    if (entry)
        problems_add(builder->problems, entry->place, "%s: %s", key, why);
}

static void step_link(struct request *step, size_t position, size_t count)
{
    step->position = (uint32_t)position;
    step->has_next = position + 1 < count;
}

static void setup_read(struct builder *builder, const struct node *list)
{
    static const char *const unmeasured[] = {"weight", "gates", "limits"};
    struct scenario *scenario = builder->scenario;
    scenario->setup = arena_allocate(builder->arena, list->count, sizeof *scenario->setup);
    for (size_t i = 0; i < list->count; i++) {
        struct request *step = &scenario->setup[scenario->setup_count++];
        assign_defaults(builder, SCOPE_REQUEST, step);
        keys_read_request(builder, step, &list->entries[i]);
        step_link(step, i, list->count);
        for (size_t k = 0; k < COUNT_OF(unmeasured); k++)
            key_forbid(builder, &list->entries[i], unmeasured[k],
                       "the set-up is sent once, and is not measured");
    }
}

static void mix_read(struct builder *builder, const struct node *list)
{
    for (size_t i = 0; i < list->count; i++) {
        keys_read_request(builder, assign_new_request(builder, list->count), &list->entries[i]);
        key_forbid(builder, &list->entries[i], "think",
                   "only a step of `journeys` can have a pause before it");
    }
}

static void journey_name(struct builder *builder, struct journey *journey, const char *name,
                         struct place place)
{
    const struct scenario *scenario = builder->scenario;
    journey->name =
        name ? name : arena_format(builder->arena, "journey %zu", scenario->journey_count);
    for (const struct journey *earlier = scenario->journeys; earlier < journey; earlier++)
        if (strcmp(earlier->name, journey->name) == 0)
            problems_add(builder->problems, place, "two journeys are named \"%s\"", journey->name);
}

/* `capacity` is the number of steps of all journeys. */
static void journey_read(struct builder *builder, const struct entry *item, size_t capacity)
{
    struct scenario *scenario = builder->scenario;
    struct written *written = arena_allocate(builder->arena, 1, sizeof *written);
    written->weight = 1;
    const struct entry *steps = node_entry(item->value, "steps");
    if (!steps) {
        problems_add(builder->problems, item->place,
                     "a journey needs `steps`: a list of requests such as \"- path: /\"");
        return;
    }
    assign_map(builder, journey_key_at, written, item->value, "a journey");
    if (!list_check(builder, steps, REQUESTS_MAX, "path: /"))
        return;
    const struct node *list = steps->value;
    struct journey *journey = &scenario->journeys[scenario->journey_count++];
    *journey = (struct journey){NULL, (uint32_t)scenario->request_count, (uint32_t)list->count};
    journey_name(builder, journey, written->name, item->place);
    for (size_t i = 0; i < list->count; i++) {
        struct request *step = assign_new_request(builder, capacity);
        keys_read_request(builder, step, &list->entries[i]);
        key_forbid(builder, &list->entries[i], "weight",
                   "a step is sent once in each journey; put the weight beside `steps`");
        step_link(step, i, list->count);
        step->journey = (uint32_t)scenario->journey_count - 1;
        step->weight = written->weight;
    }
}

static void journeys_read(struct builder *builder, const struct entry *entry)
{
    const struct node *list = entry->value;
    size_t step_count = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct entry *steps = node_entry(list->entries[i].value, "steps");
        step_count += steps ? steps->value->count : 0;
    }
    if (step_count > REQUESTS_MAX) {
        problems_add(builder->problems, entry->place,
                     "journeys: there can be at most %d steps in all", REQUESTS_MAX);
        return;
    }
    builder->scenario->journeys =
        arena_allocate(builder->arena, list->count, sizeof(struct journey));
    for (size_t i = 0; i < list->count; i++)
        journey_read(builder, &list->entries[i], step_count);
}

void requests_read(struct builder *builder, const struct node *root)
{
    const struct entry *setup = node_entry(root, "setup");
    const struct entry *mix = node_entry(root, "requests");
    const struct entry *journeys = node_entry(root, "journeys");
    if (setup && list_check(builder, setup, SETUP_MAX, "path: /login"))
        setup_read(builder, setup->value);
    if (mix && list_check(builder, mix, REQUESTS_MAX, "path: /"))
        mix_read(builder, mix->value);
    if (mix && journeys)
        problems_add(builder->problems, journeys->place,
                     "a scenario has `requests` or `journeys`, not both; a lone request can be a "
                     "journey of one step");
    else if (journeys && list_check(builder, journeys, REQUESTS_MAX, "steps: [{path: /}]"))
        journeys_read(builder, journeys);
}

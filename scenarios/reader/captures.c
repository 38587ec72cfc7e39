#include "scenarios/reader/captures.h"

#include <string.h>

#include "scenarios/reader/assign.h"
#include "scenarios/traffic/json_path.h"
#include "scenarios/traffic/pattern.h"

enum {
    NAME_MAX_BYTES = 64
};

#define KEY(name) .key = #name, .type = TYPE_TEXT, OPTION_FIELD(struct selector, name)

static const struct option keys[] = {
    {KEY(json), .help = "a path in the reply's JSON, such as $.order.id"},
    {KEY(header), .help = "the name of a header of the reply"},
    {KEY(cookie), .help = "the name of a cookie"},
    {KEY(regex),
     .help = "a pattern, whose first group is taken from the body or from one of those"},
};

const struct option *capture_key_at(size_t index)
{
    return index < COUNT_OF(keys) ? &keys[index] : NULL;
}

static void selector_read(struct builder *builder, struct selector *from, const struct entry *entry)
{
    const struct node *node = entry->value;
    size_t earlier = builder->problems->count;
    if (node->kind == NODE_TEXT && node->text[0] == '$')
        assign_node(builder, &keys[0], from, node, entry->place);
    assign_map(builder, capture_key_at, from, node, "a capture");
    int sources = !!from->json + !!from->header + !!from->cookie;
    if (builder->problems->count == earlier && (sources > 1 || (!sources && !from->regex)))
        problems_add(builder->problems, entry->place,
                     "capture: %s needs one of {json: $.PATH}, {header: NAME}, {cookie: NAME} and "
                     "{regex: PATTERN}",
                     entry->key);
    struct error error;
    if (from->json && !(from->path = json_path_parse(from->json, builder->arena, &error)))
        builder_refuse(builder, &from->json, &error);
    struct pattern *pattern = from->regex ? pattern_create(from->regex, &error) : NULL;
    if (from->regex && !pattern)
        builder_refuse(builder, &from->regex, &error);
    pattern_destroy(pattern);
}

/* The variable of that name, which is added if it is new. False if there are too many. */
static bool variable_choose(struct builder *builder, struct capture *capture)
{
    struct variables *variables = &builder->scenario->variables;
    while (capture->variable < variables->count &&
           strcmp(variables->items[capture->variable].name, capture->name) != 0)
        capture->variable++;
    if (capture->variable < variables->count || variables->count == VARIABLES_MAX)
        return capture->variable < variables->count;
    variables->items =
        arena_extend(builder->arena, variables->items, variables->count, sizeof *variables->items);
    variables->items[variables->count++].name = capture->name;
    return true;
}

static bool name_is_valid(const char *name)
{
    size_t length = strlen(name);
    return length > 0 && length <= NAME_MAX_BYTES && strcspn(name, "{}$\" \t\r\n") == length;
}

void captures_read(struct builder *builder, struct captures *captures, const struct entry *entry)
{
    const struct node *map = entry->value;
    if (map->kind != NODE_MAP || map->count > VARIABLES_MAX) {
        problems_add(builder->problems, entry->place,
                     "capture: expected up to %d names, such as \"token: {json: $.token}\"",
                     VARIABLES_MAX);
        return;
    }
    captures->items = arena_allocate(builder->arena, map->count + 1, sizeof *captures->items);
    for (const struct entry *own = map->entries; own < map->entries + map->count; own++) {
        struct capture *capture = &captures->items[captures->count++];
        capture->name = own->key;
        selector_read(builder, &capture->from, own);
        if (!name_is_valid(own->key))
            problems_add(builder->problems, own->place,
                         "capture: a name has 1 to %d characters, and no space, quote, brace or $",
                         NAME_MAX_BYTES);
        if (!variable_choose(builder, capture))
            problems_add(builder->problems, own->place,
                         "capture: a scenario can have at most %d names", VARIABLES_MAX);
    }
}

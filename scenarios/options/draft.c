#include "scenarios/options/draft.h"

#include <string.h>

#include "scenarios/options/environment.h"
#include "scenarios/options/stages.h"
#include "scenarios/options/value.h"

/* How a type may be written. */
struct shape {
    value_reader *read;
    const char *separators; /* of a map: what ends the key when an entry is one string */
    bool is_list;           /* a later layer replaces a list, but adds to a map */
    bool has_commas;        /* one string may hold several items */
};

static const struct shape shapes[] = {
    [TYPE_SWITCH] = {.read = value_choice},
    [TYPE_CHOICE] = {.read = value_choice},
    [TYPE_CHOICES] = {.read = value_choices, .is_list = true, .has_commas = true},
    [TYPE_COUNT] = {.read = value_count},
    [TYPE_TIME] = {.read = value_time},
    [TYPE_RATE] = {.read = value_rate},
    [TYPE_STAGES] = {.is_list = true}, /* of maps, which stages_read() takes apart */
    [TYPE_PIN] = {.read = value_pin, .is_list = true},
    [TYPE_TEXT] = {.read = value_text},
    [TYPE_COMMAND] = {.read = value_text},
    [TYPE_FILE] = {.read = value_file},
    [TYPE_FOLDER] = {.read = value_folder},
    [TYPE_FILES] = {.read = value_files, .is_list = true},
    [TYPE_FUTURE_FILES] = {.read = value_future_files, .is_list = true},
    [TYPE_SOCKET] = {.read = value_socket},
    [TYPE_URL] = {.read = value_url},
    [TYPE_URL_TEXT] = {.read = value_url_text},
    [TYPE_PATH] = {.read = value_path},
    [TYPE_ADDRESSES] = {.read = value_address, .is_list = true, .has_commas = true},
    [TYPE_RESOLVE] = {.read = value_resolve},
    [TYPE_PAIRS] = {.read = value_pair, .separators = "="},
    [TYPE_METHOD] = {.read = value_method},
    [TYPE_HEADERS] = {.read = value_header, .separators = ":"},
    [TYPE_BODY] = {.read = value_body},
    [TYPE_BODY_FILE] = {.read = value_body_file},
    [TYPE_STATUSES] = {.read = value_status, .is_list = true, .has_commas = true},
    [TYPE_GATES] = {.read = value_gate, .separators = "=", .has_commas = true},
    [TYPE_LIMITS] = {.read = value_limit, .separators = "<>", .has_commas = true},
    [TYPE_TRAITS] = {.read = value_trait, .is_list = true, .has_commas = true},
    [TYPE_IGNORED] = {0},
    [TYPE_REFUSED] = {0},
};

bool option_takes_list(const struct option *option)
{
    return shapes[option->type].is_list || option_takes_map(option);
}

bool option_takes_map(const struct option *option)
{
    return shapes[option->type].separators != NULL;
}

/* Always returns false. A flag is named by its place, and a key here. */
static bool value_refuse(const struct value *value, const char *cause)
{
    if (value->place.line)
        problems_add(value->draft->problems, value->place, "%s: %s", value->option->key, cause);
    else
        problems_add(value->draft->problems, value->place, "%s", cause);
    return false;
}

static const char *trimmed(struct arena *arena, const char *text, size_t length)
{
    for (; length && (*text == ' ' || *text == '\t'); length--)
        text++;
    while (length && (text[length - 1] == ' ' || text[length - 1] == '\t'))
        length--;
    return arena_copy(arena, text, length);
}

static bool item_set(struct value value)
{
    const struct shape *shape = &shapes[value.option->type];
    if (shape->separators && !value.key) {
        size_t length = strcspn(value.text, shape->separators);
        if (!value.text[length])
            return value_refuse(&value, arena_format(value.draft->arena, "expected %s",
                                                     value.option->argument ? value.option->argument
                                                                            : "NAME=VALUE"));
        value.key = trimmed(value.draft->arena, value.text, length);
        /* A limit's separator is also its direction. */
        value.text += length + (value.option->type != TYPE_LIMITS);
        value.length = strlen(value.text);
    }
    struct error error;
    return shape->read(&value, &error) || value_refuse(&value, error.message);
}

static bool text_set(struct value value)
{
    const struct shape *shape = &shapes[value.option->type];
    bool is_body = value.option->type == TYPE_BODY;
    if (!is_body && strlen(value.text) != value.length)
        return value_refuse(&value, "cannot hold a NUL byte");
    struct error error;
    if (!environment_fill(&value, &error))
        return value_refuse(&value, error.message);
    if (!is_body && !value.length && !value.key)
        return value_refuse(&value, "needs a value");
    if (!shape->has_commas || value.key)
        return item_set(value);
    bool is_set = true;
    for (const char *at = value.text;; at++) {
        size_t length = strcspn(at, ",");
        value.text = trimmed(value.draft->arena, at, length);
        value.length = strlen(value.text);
        is_set &= item_set(value);
        at += length;
        if (!*at)
            return is_set;
    }
}

static bool node_set(struct value value, const struct node *node, unsigned depth)
{
    const struct shape *shape = &shapes[value.option->type];
    bool takes_list = depth == 0 && option_takes_list(value.option);
    bool takes_map = (depth == 0 && shape->separators) ||
                     (value.option->type == TYPE_LIMITS && value.key && !value.subkey);
    value.text = node->text;
    value.length = node->length;
    if (node->is_refused)
        return false;
    if (node->kind == NODE_TEXT)
        return text_set(value);
    if (node->kind == NODE_EMPTY && depth == 0 && shape->separators)
        return true;
    if (node->kind == NODE_EMPTY ||
        (!node->count && (value.key || value.option->type == TYPE_STATUSES)))
        return value_refuse(&value, "needs a value");
    if (node->kind == NODE_LIST ? !takes_list : !takes_map)
        return value_refuse(&value, node->kind == NODE_LIST
                                        ? "expected one value, not a list; quote it if it is text"
                                        : "expected one value, not a map; quote it if it is text");
    bool is_set = true;
    for (size_t i = 0; i < node->count; i++) {
        struct value inner = value;
        *(value.key ? &inner.subkey : &inner.key) = node->members[i].key;
        inner.place = node->members[i].place;
        is_set &= node_set(inner, node->members[i].value, depth + 1);
    }
    return is_set;
}

void draft_set(struct draft *draft, const struct option *option, void *owner,
               const struct node *value, struct place place)
{
    const struct shape *shape = &shapes[option->type];
    if (!shape->read && option->type != TYPE_STAGES)
        return;
    struct value target = {.draft = draft,
                           .option = option,
                           .owner = owner,
                           .field = (char *)owner + option->offset,
                           .place = place};
    if (shape->is_list) {
        const struct origin *earlier = draft_origin(draft, target.field);
        if (!earlier || earlier->layer != draft->layer)
            memset(target.field, 0, option->size);
    }
    bool is_set =
        shape->read ? node_set(target, value, 0) : stages_read(draft, value, place, target.field);
    draft_record(draft, (struct origin){target.field, option, place, draft->layer, !is_set});
}

void draft_set_members(struct draft *draft, const struct option *(*key_at)(size_t), void *owner,
                       const struct node *map, const char *what)
{
    for (size_t i = 0; map->kind == NODE_MAP && i < map->count; i++) {
        const struct member *member = &map->members[i];
        struct suggestion suggestion = {.typed = member->key};
        const struct option *key = NULL;
        for (size_t at = 0; (key = key_at(at)) && strcmp(key->key, member->key) != 0; at++)
            suggestion_offer(&suggestion, key->key);
        if (key)
            draft_set(draft, key, owner, member->value, member->place);
        else
            problems_add(draft->problems, member->place, "unknown key \"%s\" in %s%s", member->key,
                         what, suggestion_hint(&suggestion, "", "").text);
    }
}

void draft_set_text(struct draft *draft, const struct option *option, void *owner, const char *text,
                    struct place place)
{
    struct node node = {.kind = NODE_TEXT, .place = place, .text = text, .length = strlen(text)};
    draft_set(draft, option, owner, &node, place);
}

void draft_default(struct draft *draft, enum option_scope scope, void *owner)
{
    enum layer layer = draft->layer;
    const struct option *option = NULL;
    draft->layer = LAYER_DEFAULT;
    for (size_t i = 0; (option = option_at(i)); i++) {
        const char *fallback = option_fallback(option, draft->kind);
        if (option->scope == scope && fallback)
            draft_set_text(draft, option, owner, fallback, (struct place){0});
    }
    draft->layer = layer;
}

struct request *draft_add_request(struct draft *draft, size_t capacity)
{
    struct scenario *scenario = draft->scenario;
    if (!scenario->requests)
        scenario->requests = arena_allocate(draft->arena, capacity, sizeof *scenario->requests);
    struct request *request = &scenario->requests[scenario->request_count++];
    draft_default(draft, SCOPE_REQUEST, request);
    return request;
}

void draft_record(struct draft *draft, struct origin origin)
{
    if (origin.layer == LAYER_DEFAULT)
        return;
    draft->origins = arena_extend(draft->arena, draft->origins, draft->origin_count, sizeof origin);
    draft->origins[draft->origin_count++] = origin;
}

const struct origin *draft_origin(const struct draft *draft, const void *field)
{
    for (size_t i = draft->origin_count; i-- > 0;)
        if (draft->origins[i].field == field)
            return &draft->origins[i];
    return NULL;
}

struct place draft_place(const struct draft *draft, const void *field, const void *other)
{
    for (size_t i = draft->origin_count; i-- > 0;)
        if (draft->origins[i].field == field || draft->origins[i].field == other)
            return draft->origins[i].place;
    return draft->arm_places[0];
}

bool draft_is_refused(const struct draft *draft, const void *field)
{
    const struct origin *origin = draft_origin(draft, field);
    return origin && origin->is_refused;
}

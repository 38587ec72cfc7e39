#include "scenarios/input/document.h"

#include <string.h>
#include <strings.h>
#include <yaml.h>

enum {
    DEPTH_MAX = 32,
    KEYS_MAX = 1000,
    ANCHORS_MAX = 1000,
    /* Bounds the size: 1 for each value and each 256 bytes, counted again for each alias. */
    WEIGHT_MAX = 200000,
    BYTES_PER_WEIGHT = 256
};

static const char no_break_space[] = "\xc2\xa0";

struct anchor {
    const char *name;
    const struct node *node;
    size_t weight;
};

struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *source, *bytes;
    struct arena *arena;
    struct problems *problems;
    struct anchor *anchors;
    size_t length, anchor_count, weight;
};

static const struct node *node_read(struct reader *reader, unsigned depth);

static struct place mark_place(const struct reader *reader, yaml_mark_t mark)
{
    return (struct place){reader->source, (unsigned)mark.line + 1, (unsigned)mark.column + 1};
}

static const struct node *reader_refuse(struct reader *reader, const char *cause)
{
    problems_add(reader->problems, mark_place(reader, reader->event.start_mark), "%s", cause);
    return NULL;
}

/* Text pasted from a web page has spaces that look right, and that YAML takes for letters. */
static const char *space_advice(const struct reader *reader, unsigned last_line)
{
    unsigned line = 1;
    for (size_t i = 0; i + 1 < reader->length && line <= last_line; i++) {
        if (line + 1 >= last_line && memcmp(reader->bytes + i, no_break_space, 2) == 0)
            return arena_format(reader->arena,
                                "; line %u has a no-break space, where a plain one may belong",
                                line);
        line += reader->bytes[i] == '\n';
    }
    return "";
}

static void syntax_refuse(struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    struct place place = mark_place(reader, parser->problem_mark);
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset; i++)
            place.line += reader->bytes[i] == '\n';
        problems_add(reader->problems, place, "%s; save the file as UTF-8 text", problem);
        return;
    }
    const char *context = "";
    if (parser->context)
        context = arena_format(reader->arena, " %s from line %zu", parser->context,
                               parser->context_mark.line + 1);
    const char *advice = space_advice(reader, place.line);
    if (reader->length >= 3 && memcmp(reader->bytes, "```", 3) == 0)
        advice = "; remove the ``` lines that Markdown puts around it";
    else if (!*advice && (strstr(context, "flow") || strstr(problem, "mapping values")))
        advice = "; check the indentation, and quote a value that holds \": \" or ${...}";
    else if (!*advice && (strstr(problem, "tab") || strstr(problem, "cannot start any token")))
        advice = "; indent with spaces, not tabs, and quote a value that starts with a symbol";
    problems_add(reader->problems, place, "not valid YAML at column %u: %s%s%s", place.column,
                 problem, context, advice);
}

static bool reader_advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    syntax_refuse(reader);
    return false;
}

const struct entry *node_entry(const struct node *map, const char *key)
{
    for (size_t i = 0; map->kind == NODE_MAP && i < map->count; i++)
        if (strcmp(map->entries[i].key, key) == 0)
            return &map->entries[i];
    return NULL;
}

static bool entry_add(struct reader *reader, struct node *node, struct entry entry)
{
    if (node->kind == NODE_MAP && node->count == KEYS_MAX) {
        problems_add(reader->problems, entry.place, "more than %d keys in one map", KEYS_MAX);
        return false;
    }
    node->entries = arena_extend(reader->arena, node->entries, node->count, sizeof entry);
    node->entries[node->count++] = entry;
    return true;
}

static bool map_inherit(struct reader *reader, struct node *map, const struct node *from,
                        struct place place)
{
    if (from->kind != NODE_MAP)
        problems_add(reader->problems, place, "<< takes a map, or a list of maps");
    for (size_t i = 0; from->kind == NODE_MAP && i < from->count; i++)
        if (!node_entry(map, from->entries[i].key) && !entry_add(reader, map, from->entries[i]))
            return false;
    return true;
}

/* Replaces the key << by what it names. The map's own keys win, and then the earlier ones. */
static bool map_merge(struct reader *reader, struct node *map)
{
    struct entry merge = {0};
    size_t kept = 0;
    for (size_t i = 0; i < map->count; i++) {
        if (strcmp(map->entries[i].key, "<<") == 0)
            merge = map->entries[i];
        else
            map->entries[kept++] = map->entries[i];
    }
    map->count = kept;
    if (!merge.value)
        return true;
    if (merge.value->kind != NODE_LIST)
        return map_inherit(reader, map, merge.value, merge.place);
    for (size_t i = 0; i < merge.value->count; i++)
        if (!map_inherit(reader, map, merge.value->entries[i].value, merge.place))
            return false;
    return true;
}

static bool pair_read(struct reader *reader, struct node *map, unsigned depth)
{
    struct place place = mark_place(reader, reader->event.start_mark);
    const struct node *key = node_read(reader, depth);
    const struct node *value = key && reader_advance(reader) ? node_read(reader, depth) : NULL;
    if (!value)
        return false;
    const struct entry *earlier = node_entry(map, key->text);
    if (!key->length || strlen(key->text) != key->length)
        problems_add(reader->problems, place, "a key must be plain text");
    else if (strstr(key->text, no_break_space))
        problems_add(reader->problems, place, "a key holds a no-break space; type a plain one");
    else if (earlier)
        problems_add(reader->problems, place, "duplicate key \"%s\", first on line %u", key->text,
                     earlier->place.line);
    else
        return entry_add(reader, map, (struct entry){key->text, place, value});
    return true;
}

static bool item_read(struct reader *reader, struct node *list, unsigned depth)
{
    struct place place = mark_place(reader, reader->event.start_mark);
    const struct node *value = node_read(reader, depth);
    return value && entry_add(reader, list, (struct entry){NULL, place, value});
}

static bool entries_read(struct reader *reader, struct node *node, unsigned depth)
{
    while (reader_advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return map_merge(reader, node);
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!(node->kind == NODE_MAP ? pair_read : item_read)(reader, node, depth))
            return false;
    }
    return false;
}

static void scalar_read(struct reader *reader, struct node *node)
{
    node->length = reader->event.data.scalar.length;
    node->text = arena_copy(reader->arena, reader->event.data.scalar.value, node->length);
    bool is_null =
        !node->length || strcmp(node->text, "~") == 0 || strcasecmp(node->text, "null") == 0;
    bool is_plain = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    node->kind = is_null && is_plain ? NODE_EMPTY : NODE_TEXT;
    reader->weight += node->length / BYTES_PER_WEIGHT;
}

/* An anchor is known only once its node is complete, so there can be no cycle. */
static const struct node *alias_read(struct reader *reader)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    for (size_t i = reader->anchor_count; i-- > 0;) {
        if (strcmp(reader->anchors[i].name, name) != 0)
            continue;
        reader->weight += reader->anchors[i].weight;
        if (reader->weight > WEIGHT_MAX)
            return reader_refuse(reader, "aliases expand to more than 200,000 values");
        return reader->anchors[i].node;
    }
    return reader_refuse(
        reader, arena_format(reader->arena, "no anchor &%s is complete before this alias", name));
}

static const struct node *anchor_add(struct reader *reader, struct anchor anchor)
{
    if (reader->anchor_count == ANCHORS_MAX)
        return reader_refuse(reader, "more than 1,000 anchors");
    reader->anchors =
        arena_extend(reader->arena, reader->anchors, reader->anchor_count, sizeof anchor);
    reader->anchors[reader->anchor_count++] = anchor;
    return anchor.node;
}

/* Reads the node that starts at the current event. */
static const struct node *node_read(struct reader *reader, unsigned depth)
{
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_ALIAS_EVENT)
        return alias_read(reader);
    if (depth > DEPTH_MAX)
        return reader_refuse(reader, "nested more than 32 levels deep");
    size_t weight_before = reader->weight++;
    if (reader->weight > WEIGHT_MAX)
        return reader_refuse(reader, "more than 200,000 values");

    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    bool is_map = event->type == YAML_MAPPING_START_EVENT;
    const yaml_char_t *anchor = is_scalar ? event->data.scalar.anchor
                                : is_map  ? event->data.mapping_start.anchor
                                          : event->data.sequence_start.anchor;
    const yaml_char_t *tag = is_scalar ? event->data.scalar.tag
                             : is_map  ? event->data.mapping_start.tag
                                       : event->data.sequence_start.tag;
    if (tag && strcmp((const char *)tag, YAML_STR_TAG) != 0)
        return reader_refuse(reader,
                             "YAML tags are not supported; quote a value that starts with !");
    const char *name = arena_string(reader->arena, (const char *)anchor);
    struct node *node = arena_allocate(reader->arena, 1, sizeof *node);
    *node = (struct node){.kind = is_map ? NODE_MAP : NODE_LIST,
                          .place = mark_place(reader, event->start_mark),
                          .text = ""};
    if (is_scalar)
        scalar_read(reader, node);
    else if (!entries_read(reader, node, depth + 1))
        return NULL;
    return name ? anchor_add(reader, (struct anchor){name, node, reader->weight - weight_before})
                : node;
}

static bool reader_skip(struct reader *reader, unsigned events)
{
    while (events && reader_advance(reader))
        events--;
    return !events;
}

static const struct node *stream_read(struct reader *reader)
{
    if (!reader_skip(reader, 2))
        return NULL;
    if (reader->event.type == YAML_STREAM_END_EVENT)
        return reader_refuse(reader, "the file is empty");
    const struct node *root = reader_advance(reader) ? node_read(reader, 0) : NULL;
    if (!root || !reader_skip(reader, 2))
        return NULL;
    if (reader->event.type != YAML_STREAM_END_EVENT)
        return reader_refuse(reader, "a second document starts here; use one file per scenario");
    return root;
}

/* The parser knows UTF-16 only by its byte order mark. Without one, the first character of a
 * scenario is ASCII, and so has a zero byte. */
static void encoding_detect(yaml_parser_t *parser, const char *bytes, size_t length)
{
    if (length >= 2 && !bytes[0] != !bytes[1])
        yaml_parser_set_encoding(parser, bytes[0] ? YAML_UTF16LE_ENCODING : YAML_UTF16BE_ENCODING);
}

const struct node *document_parse(const char *source, const char *bytes, size_t length,
                                  struct arena *arena, struct problems *problems)
{
    struct reader reader = {
        .source = source, .bytes = bytes, .length = length, .arena = arena, .problems = problems};
    if (!yaml_parser_initialize(&reader.parser))
        return reader_refuse(&reader, "out of memory");
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)bytes, length);
    encoding_detect(&reader.parser, bytes, length);
    const struct node *root = stream_read(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}

#include "scenarios/traffic/template.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    PLACEHOLDER_MAX_BYTES = 256, /* as written */
    VALUE_MAX_BYTES = 36,        /* of a number or a UUID */
};

/* JSON holds numbers up to this exactly, and 64 random bits modulo it are nearly uniform. */
#define RANDOM_MAX (UINT64_C(1) << 53)

struct parser {
    const struct template_source *source;
    enum template_use use;
    uint32_t part;
    struct template *template;
    struct text fixed; /* since the last placeholder */
    bool is_in_string, is_after_backslash, is_in_query;
};

static enum escape parser_escape(const struct parser *parser)
{
    if (parser->use == USE_PATH || parser->use == USE_FORM_BODY)
        return ESCAPE_PERCENT;
    return parser->use == USE_JSON_BODY && parser->is_in_string ? ESCAPE_JSON : ESCAPE_NONE;
}

static void parser_add_byte(struct parser *parser, char byte)
{
    parser->is_in_string ^= byte == '"' && !parser->is_after_backslash;
    parser->is_after_backslash = byte == '\\' && !parser->is_after_backslash;
    parser->is_in_query |= byte == '?';
    if (byte == '{' && parser->use == USE_PATH)
        text_add(&parser->fixed, "%7B");
    else
        text_append(&parser->fixed, &byte, 1);
}

static bool parser_add_piece(struct parser *parser, struct piece piece, size_t value_bytes)
{
    struct template *template = parser->template;
    struct arena *arena = parser->source->arena;
    piece.length = parser->fixed.length;
    piece.text = arena_copy(arena, text_string(&parser->fixed), piece.length);
    piece.stream = (uint64_t)parser->part << 32 | template->piece_count;
    template->pieces = arena_extend(arena, template->pieces, template->piece_count, sizeof piece);
    template->pieces[template->piece_count++] = piece;
    template->max_bytes += piece.length + value_bytes;
    parser->fixed.length = 0;
    return true;
}

static bool random_parse(struct parser *parser, const char *range, struct error *error)
{
    char *end = NULL;
    uint64_t first = strtoull(range, &end, 10);
    bool has_dash = isdigit((unsigned char)*range) && *end == '-' && isdigit((unsigned char)end[1]);
    uint64_t last = has_dash ? strtoull(end + 1, &end, 10) : 0;
    if (!has_dash || *end || last < first || last > RANDOM_MAX)
        return error_set(error,
                         "${random:%s} needs two whole numbers from 0 to 2^53, the lower first, "
                         "such as ${random:1-100}",
                         range);
    struct piece piece = {.kind = PLACEHOLDER_RANDOM, .first = first, .count = last - first + 1};
    return parser_add_piece(parser, piece, VALUE_MAX_BYTES);
}

static void secret_add(const struct template_source *source, const char *value)
{
    for (size_t i = 0; i < source->secrets->count; i++)
        if (strcmp(source->secrets->items[i], value) == 0)
            return;
    if (*value)
        strings_add(source->secrets, source->arena, value);
}

static bool env_parse(struct parser *parser, const char *name, struct error *error)
{
    const char *value = getenv(name); /* NOLINT(concurrency-mt-unsafe): before any thread */
    if (!value)
        return error_set(error, "${env:%s}: the environment has no such variable", name);
    for (const char *at = value; *at && parser->use == USE_HEADER; at++)
        if (byte_breaks_header((unsigned char)*at))
            return error_set(error,
                             "${env:%s} holds a line break or other control character, which a "
                             "header cannot",
                             name);
    enum escape escape = parser_escape(parser);
    char *escaped = memory_allocate(strlen(value) + 1, escape_growth(escape));
    escape_write(escape, value, strlen(value), (uint8_t *)escaped);
    text_add(&parser->fixed, escaped);
    secret_add(parser->source, value);
    secret_add(parser->source, escaped);
    free(escaped);
    return true;
}

/* Quotes no name: the row that was taken for the header may be data, and secret. */
static bool column_refuse(const struct table *table, const char *name, struct error *error)
{
    if (!table->has_header)
        return error_set(error,
                         "%s is read with no header, since another column is given by number; "
                         "its columns are 1 to %zu",
                         table->path, table->column_count);
    if (table->rejected_header_line)
        return error_set(error,
                         "%s has no such column. Line %u has that name, but follows rows like "
                         "it; if it is the header, put a blank line above it",
                         table->path, table->rejected_header_line);
    for (size_t i = 0; i < table->column_count; i++) {
        struct suggestion suggestion = {.typed = name};
        suggestion_offer(&suggestion, table->columns[i].name);
        if (suggestion.best[0])
            return error_set(error, "%s has no such column; the name of column %zu is close",
                             table->path, i + 1);
    }
    return error_set(error,
                     "%s has no such column among its %zu. If it has no header row, give every "
                     "column by number, as in ${data:1}",
                     table->path, table->column_count);
}

static bool column_choose(struct piece *piece, const char *name, struct error *error)
{
    size_t matches = table_find(piece->table, name, &piece->column);
    if (matches == 0)
        return column_refuse(piece->table, name, error);
    return matches == 1 ||
           error_set(error, "%s has %zu columns of that name", piece->table->path, matches);
}

static bool parser_is_at_root(const struct parser *parser)
{
    return parser->use == USE_PATH && parser->template->piece_count == 0 &&
           strcmp(text_string(&parser->fixed), "/") == 0;
}

/* Whether every cell of the column is valid at the placeholder's position. */
static bool column_check(const struct parser *parser, const struct piece *piece, bool is_raw,
                         struct error *error)
{
    const char *path = piece->table->path;
    const struct column *column = &piece->table->columns[piece->column];
    if (parser->use == USE_HEADER && column->controls.count)
        return error_set(error,
                         "it is in a header, but %s:%u has a line break or other control "
                         "character in that column",
                         path, column->controls.lines[0]);
    if (piece->shares_slash && column->urls.count)
        return error_set(error,
                         "it is a path, but %s:%u has a whole URL in that column; cut it to its "
                         "path, or use a list of `urls`",
                         path, column->urls.lines[0]);
    bool is_json_value = parser->use == USE_JSON_BODY && !parser->is_in_string && !is_raw;
    unsigned line = is_json_value ? table_find_non_json(piece->table, piece->column) : 0;
    return !line || error_set(error,
                              "it is outside quotes in a JSON body, but the cell at %s:%u is not "
                              "one JSON value; put quotes around it to send text, or use "
                              "${raw:COLUMN} to send it unchecked",
                              path, line);
}

static void column_warn(const struct parser *parser, const struct piece *piece, const char *name)
{
    const struct column *column = &piece->table->columns[piece->column];
    struct place place = {.source = piece->table->path};
    if (column->empty.count)
        problems_warn(parser->source->problems, place,
                      "column \"%s\" is empty on %s; such rows are sent too, so remove any that is "
                      "not data",
                      name, line_list_text(&column->empty).text);
    if (parser_is_at_root(parser) && !piece->shares_slash && column->paths.count)
        problems_warn(parser->source->problems, place,
                      "column \"%s\" holds paths, but ${data:%s} sends each / as %%2F; ${raw:%s} "
                      "sends them as written",
                      name, name, name);
}

static bool cell_parse(struct parser *parser, const char *placeholder, bool is_raw,
                       struct error *error)
{
    enum escape escape = parser_escape(parser);
    if (is_raw)
        escape = parser->use == USE_PATH ? ESCAPE_TARGET : ESCAPE_NONE;
    const char *name = strchr(placeholder, ':') + 1;
    const struct table *table = parser->source->table_get(parser->source->owner, name);
    if (!table)
        return error_set(error, "${%s} needs a CSV file: give `data` or --data", placeholder);
    if (!table->row_count)
        return true; /* the file is already a problem */
    struct piece piece = {.kind = PLACEHOLDER_CELL,
                          .table = table,
                          .shares_slash = is_raw && parser_is_at_root(parser)};
    if (!column_choose(&piece, name, error) || !column_check(parser, &piece, is_raw, error))
        return error_prefix(error, "${%s}", placeholder);
    column_warn(parser, &piece, name);
    const struct column *column = &table->columns[piece.column];
    piece.escape = column->needs_escapes ? escape : ESCAPE_NONE;
    return parser_add_piece(parser, piece, column->longest_bytes * escape_growth(piece.escape));
}

static bool variable_parse(struct parser *parser, const char *name, struct error *error)
{
    const struct template_source *source = parser->source;
    struct piece piece = {.kind = PLACEHOLDER_VARIABLE, .escape = parser_escape(parser)};
    unsigned uses = parser->use == USE_HEADER ? VARIABLE_IN_HEADER : 0;
    if (parser->use == USE_PATH && !parser->is_in_query)
        uses = VARIABLE_IN_SEGMENT;
    if (parser->use == USE_JSON_BODY && !parser->is_in_string) {
        uses = VARIABLE_AS_JSON;
        piece.escape = ESCAPE_JSON_VALUE;
    }
    if (!source->variable_find)
        return error_set(error, "${var:%s} belongs in a request's own path, not in a URL", name);
    return source->variable_find(source->owner, name, uses, &piece.column, error) &&
           parser_add_piece(parser, piece, strlen("\"\""));
}

static const char *argument_after(const char *placeholder, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(placeholder, prefix, length) == 0 && placeholder[length] ? placeholder + length
                                                                            : NULL;
}

static bool placeholder_parse(struct parser *parser, const char *placeholder, struct error *error)
{
    if (strcmp(placeholder, "seq") == 0)
        return parser_add_piece(parser, (struct piece){.kind = PLACEHOLDER_SEQ}, VALUE_MAX_BYTES);
    if (strcmp(placeholder, "uuid") == 0)
        return parser_add_piece(parser, (struct piece){.kind = PLACEHOLDER_UUID}, VALUE_MAX_BYTES);
    if (argument_after(placeholder, "random:"))
        return random_parse(parser, argument_after(placeholder, "random:"), error);
    if (argument_after(placeholder, "env:"))
        return env_parse(parser, argument_after(placeholder, "env:"), error);
    if (argument_after(placeholder, "data:"))
        return cell_parse(parser, placeholder, false, error);
    if (argument_after(placeholder, "raw:"))
        return cell_parse(parser, placeholder, true, error);
    if (argument_after(placeholder, "var:"))
        return variable_parse(parser, argument_after(placeholder, "var:"), error);
    return error_set(error,
                     "${%.40s} is not one of ${seq}, ${uuid}, ${random:A-B}, ${data:COLUMN}, "
                     "${raw:COLUMN}, ${var:NAME} and ${env:NAME}; write $${ for a literal ${",
                     placeholder);
}

static bool parser_run(struct parser *parser, const char *at, const char *end, struct error *error)
{
    while (at < end) {
        if (end - at >= 3 && memcmp(at, "$${", 3) == 0) {
            parser_add_byte(parser, '$');
            parser_add_byte(parser, '{');
            at += 3;
        } else if (end - at >= 2 && memcmp(at, "${", 2) == 0) {
            char placeholder[PLACEHOLDER_MAX_BYTES] = "";
            size_t length = 0;
            for (at += 2; at < end && *at && *at != '}' && length + 1 < sizeof placeholder; at++)
                placeholder[length++] = *at;
            if (at == end || *at++ != '}')
                return error_set(error, "a ${ is not closed; write $${ for a literal ${");
            if (!placeholder_parse(parser, placeholder, error))
                return false;
        } else {
            parser_add_byte(parser, *at++);
        }
    }
    parser_add_piece(parser, (struct piece){.kind = PLACEHOLDER_NONE}, 0);
    return !template_varies(parser->template) ||
           parser->template->max_bytes <= TEMPLATE_MAX_BYTES ||
           error_set(error, "with its longest values, the text could exceed 1 MiB");
}

const struct template *template_parse(const char *text, size_t length, enum template_use use,
                                      uint32_t part, const struct template_source *source,
                                      struct error *error)
{
    struct parser parser = {.source = source, .use = use, .part = part};
    parser.template = arena_allocate(source->arena, 1, sizeof *parser.template);
    bool is_parsed = parser_run(&parser, text, text + length, error);
    text_free(&parser.fixed);
    return is_parsed ? parser.template : NULL;
}

const struct template *template_of_list(const struct table *list, struct arena *arena)
{
    struct template *template = arena_allocate(arena, 1, sizeof *template);
    struct piece *pieces = arena_allocate(arena, 2, sizeof *pieces);
    pieces[0] = (struct piece){.text = "", .kind = PLACEHOLDER_CELL, .table = list};
    pieces[1] = (struct piece){.text = ""};
    *template = (struct template){pieces, 2, list->columns[0].longest_bytes};
    return template;
}

const struct template *template_with_variable(const struct template *template, const char *text,
                                              const char *joint, size_t variable,
                                              struct arena *arena)
{
    struct template fixed = {&(struct piece){.text = text}, 1, template ? 0 : strlen(text)};
    const struct template *first = template ? template : &fixed;
    size_t count = first->piece_count;
    struct piece *pieces = arena_allocate(arena, count + 1, sizeof *pieces);
    memcpy(pieces, first->pieces, count * sizeof *pieces);
    const char *before = arena_format(arena, "%s%s", pieces[count - 1].text, joint);
    pieces[count - 1] =
        (struct piece){before, strlen(before), PLACEHOLDER_VARIABLE, .column = variable};
    pieces[count].text = "";
    struct template *joined = arena_allocate(arena, 1, sizeof *joined);
    *joined = (struct template){pieces, count + 1, first->max_bytes + strlen(joint)};
    return joined;
}

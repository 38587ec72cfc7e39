/* The JSON Schema of scenario files, for editors. It knows keys and shapes; `check` knows the rest.
 */
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "driver/cli/commands.h"
#include "scenarios/reader/captures.h"
#include "scenarios/reader/exceptions.h"
#include "scenarios/reader/requests.h"
#include "scenarios/reader/stages.h"

static json_t *defined(const char *name)
{
    return json_pack("{ss+}", "$ref", "#/definitions/", name);
}

/* These take over the references that they are given. */
static json_t *either(json_t *first, json_t *second)
{
    return json_pack("{s[oo]}", "anyOf", first, second);
}

static json_t *list_of(json_t *item)
{
    return json_pack("{ss so}", "type", "array", "items", item);
}

static json_t *map_of(json_t *value)
{
    return json_pack("{ss so}", "type", "object", "additionalProperties", value);
}

static json_t *described(json_t *schema, const char *help)
{
    /* Whatever stands beside a $ref is ignored. */
    if (json_object_get(schema, "$ref"))
        schema = json_pack("{s[o]}", "allOf", schema);
    json_object_set_new(schema, "description", json_string(help));
    return schema;
}

static json_t *section_new(void)
{
    return json_pack("{s[ss] s{} sb}", "type", "object", "null", "properties",
                     "additionalProperties", 0);
}

static void section_add(json_t *section, const char *key, json_t *schema)
{
    json_object_set_new(json_object_get(section, "properties"), key, schema);
}

static json_t *words_schema(const struct option *option)
{
    json_t *words = json_array();
    for (const struct word *word = option->words; word->name; word++) {
        json_array_append_new(words, json_string(word->name));
        /* To an editor, 1.3 and true are not text. */
        json_t *typed = json_loads(word->name, JSON_DECODE_ANY, NULL);
        if (typed)
            json_array_append_new(words, typed);
    }
    return either(json_pack("{so}", "enum", words), defined("reference"));
}

static json_t *quantity_schema(const struct option *option)
{
    json_t *schema = json_pack("{s[ss] ss}", "type", "number", "string", "pattern", "^ *[0-9.]");
    json_object_set_new(schema, "minimum",
                        json_integer(option->type == TYPE_COUNT ? (json_int_t)option->min : 0));
    if (option->type == TYPE_COUNT)
        json_object_set_new(schema, "maximum", json_integer((json_int_t)option->max));
    return either(schema, option->words ? words_schema(option) : defined("reference"));
}

static json_t *metrics_schema(const struct option *option, json_t *value)
{
    json_t *section = section_new();
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        section_add(section, metric_info(metric)->name, json_incref(value));
    if (option->scope == SCOPE_SCENARIO)
        json_object_set(section, "additionalProperties", value); /* a counter */
    json_decref(value);
    return either(section, defined("values"));
}

static json_t *limit_schema(void)
{
    json_t *section = section_new();
    section_add(section, "min", defined("value"));
    section_add(section, "max", defined("value"));
    return either(section, json_pack("{ss ss}", "type", "string", "pattern", "^[<>$]"));
}

static void option_add(json_t *section, const struct option *option);

static json_t *keys_schema(const struct option *(*key_at)(size_t))
{
    json_t *section = section_new();
    for (size_t i = 0; key_at(i); i++)
        option_add(section, key_at(i));
    return section;
}

static json_t *option_schema(const struct option *option)
{
    switch (option->type) {
    case TYPE_SWITCH:
    case TYPE_CHOICE:
        return words_schema(option);
    case TYPE_COUNT:
    case TYPE_TIME:
    case TYPE_RATE:
        return quantity_schema(option);
    case TYPE_STAGES:
        return list_of(keys_schema(stage_key_at));
    case TYPE_CAPTURES:
        return map_of(either(keys_schema(capture_key_at), json_pack("{ss}", "type", "string")));
    case TYPE_EXPECTED_JSON:
        return either(defined("pairs"),
                      map_of(either(defined("value"), json_pack("{ss}", "type", "null"))));
    case TYPE_GATES:
        return metrics_schema(option, defined("value"));
    case TYPE_LIMITS:
        return metrics_schema(option, limit_schema());
    default:
        if (option_takes_map(option))
            return defined("pairs");
        return defined(option_takes_list(option) ? "values" : "value");
    }
}

static void option_add(json_t *section, const struct option *option)
{
    const char *key = option->key;
    const char *dot = strchr(key, '.');
    if (dot) {
        char name[32];
        snprintf(name, sizeof name, "%.*s", (int)(dot - key), key);
        json_t *properties = json_object_get(section, "properties");
        if (!json_object_get(properties, name))
            section_add(section, name, section_new());
        section = json_object_get(properties, name);
        key = dot + 1;
    }
    section_add(section, key, described(option_schema(option), option->help));
}

static json_t *scope_schema(enum option_scope scope)
{
    json_t *section = section_new();
    const struct option *option = NULL;
    for (size_t i = 0; (option = option_at(i)); i++)
        if (option->key && option->scope == scope)
            option_add(section, option);
    return section;
}

static json_t *exception_schema(void)
{
    json_t *section = keys_schema(exception_key_at);
    json_t *required = json_array();
    for (size_t i = 0; i < EXCEPTION_KEYS_NEEDED; i++)
        json_array_append_new(required, json_string(exception_key_at(i)->key));
    json_object_set_new(section, "required", required);
    return section;
}

static json_t *journey_schema(void)
{
    json_t *section = keys_schema(journey_key_at);
    section_add(section, "steps", described(list_of(defined("request")), "its requests, in order"));
    json_object_set_new(section, "required", json_pack("[s]", "steps"));
    return section;
}

static json_t *definitions_new(void)
{
    json_t *nothing = json_pack("{ss}", "type", "null");
    return json_pack("{so so so so so so}", "request", scope_schema(SCOPE_REQUEST), "value",
                     json_pack("{s[sss]}", "type", "string", "number", "boolean"), "values",
                     either(defined("value"), list_of(defined("value"))), "pairs",
                     either(map_of(defined("value")), either(defined("values"), nothing)),
                     "reference",
                     json_pack("{ss ss}", "type", "string", "pattern", "\\$\\{(matrix|env):"),
                     "arm", either(scope_schema(SCOPE_ARM), json_pack("{ss}", "type", "string")));
}

static void structure_add(json_t *root)
{
    section_add(root, "version", json_pack("{s[is]}", "enum", 1, "1"));
    section_add(root, "target", described(defined("arm"), "the server that `run` loads"));
    section_add(root, "baseline", described(defined("arm"), "the server to compare against"));
    section_add(root, "candidate", described(defined("arm"), "the server to judge"));
    section_add(root, "candidates", described(map_of(defined("arm")), "named arms, each a case"));
    section_add(root, "matrix",
                described(map_of(defined("values")), "a case for each combination of values"));
    section_add(root, "requests", described(list_of(defined("request")), "the mix"));
    section_add(root, "journeys", described(list_of(journey_schema()), "in place of `requests`"));
    section_add(root, "setup",
                described(list_of(defined("request")), "sent once after each start of a server"));
    section_add(root, "exceptions",
                described(list_of(exception_schema()), "bounded waivers of single gates"));
}

/* Without `counters`, gates and limits have only the names of metrics. */
static void counters_condition_add(json_t *root)
{
    json_t *names = json_array();
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        json_array_append_new(names, json_string(metric_info(metric)->name));
    json_t *rules = json_pack("{s{so}}", "propertyNames", "enum", names);
    json_object_set_new(root, "if", json_pack("{s[s]}", "required", "counters"));
    json_object_set_new(root, "else",
                        json_pack("{s{sO so}}", "properties", "gates", rules, "limits", rules));
}

int command_schema(const struct invocation *invocation)
{
    (void)invocation;
    json_t *root =
        json_pack("{ss ss ss s{s{}}}", "$schema", "http://json-schema.org/draft-07/schema#",
                  "title", "abload scenario", "type", "object", "patternProperties", "^x-");
    json_object_update_missing_new(root, scope_schema(SCOPE_SCENARIO));
    structure_add(root);
    counters_condition_add(root);
    json_object_set_new(root, "definitions", definitions_new());
    bool is_written = json_dumpf(root, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) == 0 &&
                      putchar('\n') != EOF && fflush(stdout) == 0;
    json_decref(root);
    if (!is_written)
        perror("abload: cannot write the schema");
    return is_written ? EXIT_PASS : EXIT_USAGE;
}

#include "driver/journey/inspector.h"

#include <jansson.h>
#include <stdlib.h>

#include "scenarios/traffic/json_path.h"
#include "scenarios/traffic/pattern.h"

struct inspector {
    const struct request *steps;
    const struct variables *variables;
    size_t *first_patterns;    /* for each step, and then the end */
    struct pattern **patterns; /* one for each capture; NULL where it has none */
    size_t step_count;
    struct text found, wanted;
};

struct inspector *inspector_create(const struct request *steps, size_t count,
                                   const struct variables *variables)
{
    struct inspector *inspector = memory_allocate(1, sizeof *inspector);
    size_t *first = memory_allocate(count + 1, sizeof *first);
    for (size_t i = 0; i < count; i++)
        first[i + 1] = first[i] + steps[i].captures.count;
    struct pattern **patterns =
        (struct pattern **)memory_allocate(first[count] + 1, sizeof(struct pattern *));
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < steps[i].captures.count; k++) {
            const char *regex = steps[i].captures.items[k].from.regex;
            struct error error; /* the reader has found it valid */
            if (regex && !(patterns[first[i] + k] = pattern_create(regex, &error)))
                memory_exhausted();
        }
    }
    *inspector = (struct inspector){steps, variables, first, patterns, .step_count = count};
    return inspector;
}

void inspector_destroy(struct inspector *inspector)
{
    for (size_t i = 0; i < inspector->first_patterns[inspector->step_count]; i++)
        pattern_destroy(inspector->patterns[i]);
    free((void *)inspector->patterns);
    free(inspector->first_patterns);
    text_free(&inspector->found);
    text_free(&inspector->wanted);
    free(inspector);
}

/* ---- Finding a value ---- */

/* Text, or with `is_json` any other value as JSON writes it. */
struct found {
    const char *bytes;
    size_t length;
    bool is_json;
};

static bool found_is(struct found found, const char *bytes, size_t length)
{
    return found.length == length && memcmp(found.bytes, bytes, length) == 0;
}

static bool inspector_find_json(struct inspector *inspector, const struct selector *from,
                                const struct reply *reply, struct found *found, struct error *why)
{
    const char *start = json_path_find(from->path, text_string(&reply->body));
    const char *end = start ? json_skip_value(start) : NULL;
    if (!end)
        return error_set(why, "the reply has no %s", from->json);
    *found = (struct found){start, (size_t)(end - start), true};
    if (*start != '"')
        return true;
    if (!memchr(start, '\\', found->length)) {
        *found = (struct found){start + 1, found->length - 2, false};
        return true;
    }
    text_cut(&inspector->found, 0);
    if (!json_unquote(start, found->length, &inspector->found))
        return error_set(why, "%s is not a valid string", from->json);
    *found = (struct found){text_string(&inspector->found), inspector->found.length, false};
    return true;
}

static bool inspector_find(struct inspector *inspector, const struct selector *from,
                           const struct reply *reply, const struct visit *visit,
                           struct found *found, struct error *why)
{
    *found = (struct found){text_string(&reply->body), reply->body.length, false};
    if (from->json)
        return inspector_find_json(inspector, from, reply, found, why);
    if (!from->header && !from->cookie)
        return true;
    const char *text =
        from->header ? reply_field(reply, from->header) : jar_find(&visit->jar, from->cookie);
    if (!text)
        return from->header ? error_set(why, "the reply has no %s header", from->header)
                            : error_set(why, "no cookie %s was set", from->cookie);
    *found = (struct found){text, strlen(text), false};
    return true;
}

static json_t *json_parse(const char *bytes, size_t length)
{
    return json_loadb(bytes, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

/* ---- Checks ---- */

static const struct text *inspector_want(struct inspector *inspector,
                                         const struct expectation *check, const struct draw *draw)
{
    text_cut(&inspector->wanted, 0);
    template_append(check->template, check->text, draw, &inspector->wanted);
    return &inspector->wanted;
}

static bool header_check(const struct expectation *check, const struct text *wanted,
                         const struct reply *reply, struct error *why)
{
    const char *name = check->from.header;
    for (EACH_FIELD_NAMED(field, reply, name)) {
        if (strlen(field.value) < wanted->length ||
            memcmp(field.value, text_string(wanted), wanted->length) != 0)
            continue;
        const char *rest = field.value + wanted->length;
        if (!*rest || rest[strspn(rest, " \t")] == ';')
            return true;
    }
    return reply_field(reply, name) ? error_set(why, "%s is not \"%s\"", name, check->text)
                                    : error_set(why, "the reply has no %s header", name);
}

static bool json_matches(struct found found, const struct text *wanted)
{
    if (found_is(found, text_string(wanted), wanted->length))
        return true;
    if (!found.is_json)
        return false;
    json_t *one = json_parse(found.bytes, found.length);
    json_t *other = json_parse(text_string(wanted), wanted->length);
    bool is_same = json_equal(one, other) || (json_is_number(one) && json_is_number(other) &&
                                              json_typeof(one) != json_typeof(other) &&
                                              json_number_value(one) == json_number_value(other));
    json_decref(one);
    json_decref(other);
    return is_same;
}

static bool inspector_check(struct inspector *inspector, const struct request *step,
                            const struct reply *reply, const struct draw *draw, struct error *why)
{
    for (size_t i = 0; i < step->expected_headers.count; i++) {
        const struct expectation *check = &step->expected_headers.items[i];
        if (!header_check(check, inspector_want(inspector, check, draw), reply, why))
            return false;
    }
    for (size_t i = 0; i < step->expected_json.count; i++) {
        const struct expectation *check = &step->expected_json.items[i];
        struct found found = {"", 0, false};
        if (!inspector_find_json(inspector, &check->from, reply, &found, why))
            return false;
        if (!json_matches(found, inspector_want(inspector, check, draw)))
            return error_set(why, "%s is not \"%s\"", check->from.json, check->text);
    }
    return true;
}

/* ---- Captures ---- */

static bool found_is_valid_json(struct found found, bool needs_proof)
{
    if (found.bytes[0] != '{' && found.bytes[0] != '[')
        return json_text_is_number(found.bytes, found.length) || found_is(found, "true", 4) ||
               found_is(found, "false", 5);
    json_t *whole = needs_proof ? json_parse(found.bytes, found.length) : NULL;
    json_decref(whole);
    return whole || !needs_proof;
}

/* Why it would not stay one value in a place where it is used; or NULL. */
static const char *found_find_fault(struct found found, unsigned uses)
{
    if (found.length > CAPTURED_MAX_BYTES)
        return "is longer than 8 KiB";
    if (found.is_json && found_is(found, "null", 4))
        return "is null";
    if (found.is_json && !found_is_valid_json(found, uses & VARIABLE_AS_JSON))
        return "is not valid JSON";
    if ((uses & VARIABLE_IN_SEGMENT) && found.length <= 2 && found_is(found, "..", found.length))
        return "is empty or only dots, which would change the path";
    for (size_t i = 0; (uses & VARIABLE_IN_HEADER) && i < found.length; i++) {
        if (byte_breaks_header((uint8_t)found.bytes[i]))
            return "holds a control character, which a header cannot";
        if ((uses & VARIABLE_IN_COOKIE) && found.bytes[i] == ';')
            return "holds a semicolon, which a cookie cannot";
    }
    return NULL;
}

static bool inspector_capture(struct inspector *inspector, const struct capture *capture,
                              struct pattern *pattern, const struct reply *reply,
                              struct visit *visit, struct error *why)
{
    struct found found;
    if (!inspector_find(inspector, &capture->from, reply, visit, &found, why))
        return false;
    if (pattern && !pattern_find(pattern, &found.bytes, &found.length))
        return error_set(why, "its pattern does not match");
    /* Only JSON tells a number from its text. */
    if (pattern || !capture->from.json)
        found.is_json = json_text_is_number(found.bytes, found.length);
    const char *fault =
        found_find_fault(found, inspector->variables->items[capture->variable].uses);
    if (fault)
        return error_set(why, "the value %s", fault);
    visit_set(visit, capture->variable,
              (struct captured){found.bytes, (uint32_t)found.length, found.is_json});
    return true;
}

bool inspector_examine(struct inspector *inspector, size_t step, const struct reply *reply,
                       struct draw draw, struct visit *visit, struct error *why)
{
    const struct request *own = &inspector->steps[step];
    if (reply->is_cut && request_reads_body(own))
        return error_set(why, "the body is longer than the %d MiB that can be searched",
                         INSPECTED_BODY_MAX_MIB);
    draw.values = visit->values;
    if (!inspector_check(inspector, own, reply, &draw, why))
        return false;
    struct pattern **patterns = &inspector->patterns[inspector->first_patterns[step]];
    for (size_t i = 0; i < own->captures.count; i++)
        if (!inspector_capture(inspector, &own->captures.items[i], patterns[i], reply, visit, why))
            return error_set(why, "cannot capture %s, as %s", own->captures.items[i].name,
                             why->message);
    return true;
}

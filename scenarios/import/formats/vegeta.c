/* vegeta's targets, in its text format and in its JSON format. */
#include <openssl/evp.h>
#include <string.h>
#include <strings.h>

#include "scenarios/import/format.h"
#include "scenarios/import/headers.h"

/* The URL of "METHOD URL", or NULL for any other line. */
static const char *target_url(const char *line)
{
    size_t length = strspn(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    const char *url = line + length + strspn(line + length, " \t");
    bool is_url =
        *url == '/' || strncasecmp(url, "http://", 7) == 0 || strncasecmp(url, "https://", 8) == 0;
    return length && url > line + length && is_url ? url : NULL;
}

static bool line_is_target(const char *line)
{
    return target_url(line);
}

static bool vegeta_recognizes(const char *text)
{
    return text_has_line(text, line_is_target);
}

/* Reads the target that starts with `line`, and returns the first line of the next. */
static const char *target_read(const char *line, struct source *source, struct draft *draft,
                               struct arena *arena)
{
    struct draft_request request = {.position.line = source->line,
                                    .method = arena_copy(arena, line, strcspn(line, " \t"))};
    char *url = arena_string(arena, target_url(line)), *version = strstr(url, " HTTP/");
    if (version)
        *version = '\0';
    bool is_whole = true;
    while ((line = source_take_line(source)) && !line_is_target(line)) {
        const char *colon = strchr(line, ':');
        if (*line == '@')
            is_whole &= draft_use_body_file(draft, &request, line + 1, arena);
        else if (*line != '#' && colon && strncmp(colon, "://", 3) != 0 &&
                 name_is_token(arena_copy(arena, line, (size_t)(colon - line))))
            headers_add_line(&request.headers, line, arena);
        else if (*line && *line != '#')
            notes_add(&draft->notes, (struct position){.line = source->line},
                      "left out: not a target, a header or an @file");
    }
    if (is_whole)
        draft_add(draft, &request, url);
    return line;
}

static void vegeta_read(struct source *source, struct draft *draft)
{
    const char *line;
    while ((line = source_take_line(source)) && !line_is_target(line))
        if (*line && *line != '#')
            notes_add(&draft->notes, (struct position){.line = source->line},
                      "left out: not a target");
    while (line) {
        struct arena scratch = {0};
        line = target_read(line, source, draft, &scratch);
        arena_free(&scratch);
    }
}

const struct format vegeta_format = {"vegeta targets", vegeta_recognizes, vegeta_read, false};

/* NULL unless the line is one target. */
static json_t *json_target_parse(const char *line)
{
    json_t *target = json_loads(line, JSON_ALLOW_NUL, NULL);
    if (json_is_string(json_object_get(target, "method")) &&
        json_is_string(json_object_get(target, "url")))
        return target;
    json_decref(target);
    return NULL;
}

/* By its first line only, since the body of a curl command may have a line like it. */
static bool vegeta_json_recognizes(const char *text)
{
    struct arena scratch = {0};
    text += strspn(text, " \t\n");
    json_t *target = json_target_parse(arena_copy(&scratch, text, strcspn(text, "\n")));
    bool is_target = target;
    json_decref(target);
    arena_free(&scratch);
    return is_target;
}

/* NULL if it is not base64. */
static const char *body_decode(const char *encoded, struct arena *arena)
{
    size_t length = strlen(encoded);
    unsigned char *bytes = arena_allocate(arena, length + 1, 1);
    int count = EVP_DecodeBlock(bytes, (const unsigned char *)encoded, (int)length);
    while (length && encoded[--length] == '=')
        count--;
    return count < 0 ? NULL : marked_from_bytes((char *)bytes, (size_t)count, arena);
}

static void json_target_read(json_t *target, struct position position, struct draft *draft,
                             struct arena *arena)
{
    struct draft_request request = {
        .position = position, .method = marked_from_json(json_object_get(target, "method"), arena)};
    const char *name;
    json_t *values;
    json_object_foreach(json_object_get(target, "header"), name, values)
    {
        if (!json_is_array(values))
            pairs_add(&request.headers, arena, name, marked_from_json(values, arena));
        for (size_t i = 0; i < json_array_size(values); i++)
            pairs_add(&request.headers, arena, name,
                      marked_from_json(json_array_get(values, i), arena));
    }
    const char *body = marked_from_json(json_object_get(target, "body"), arena);
    request.body = *body ? body_decode(body, arena) : NULL;
    if (*body && !request.body)
        draft_leave_out(draft, &request, "a body that is not base64");
    else
        draft_add(draft, &request, marked_from_json(json_object_get(target, "url"), arena));
}

static void vegeta_json_read(struct source *source, struct draft *draft)
{
    for (const char *line; (line = source_take_line(source));) {
        struct position position = {.line = source->line};
        struct arena scratch = {0};
        json_t *target = json_target_parse(line);
        if (target)
            json_target_read(target, position, draft, &scratch);
        else if (*line)
            notes_add(&draft->notes, position, "left out: not JSON with a method and a url");
        json_decref(target);
        arena_free(&scratch);
    }
}

const struct format vegeta_json_format = {"vegeta targets in JSON", vegeta_json_recognizes,
                                          vegeta_json_read, false};

/* siege's file of URLs, of which a plain list of URLs is the simplest kind. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "scenarios/import/format.h"
#include "scenarios/import/headers.h"

enum {
    VARIABLES_MAX = 200,
    EXPANDED_MAX = 2 << 20 /* beyond any request, so the line is then left out */
};

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* siege needs no scheme, so a host must look like one. */
static bool line_is_url(const char *line)
{
    const char *rest = line + strcspn(line, " \t");
    rest += strspn(rest, " \t");
    if (*rest && (!isupper((unsigned char)rest[0]) || !isupper((unsigned char)rest[1])))
        return false;
    if (*line == '/' || (*line == '$' && variable_name_length(line + 2)) ||
        strncasecmp(line, "http://", 7) == 0 || strncasecmp(line, "https://", 8) == 0)
        return true;
    size_t host = strspn(line, LETTERS DIGITS ".-");
    size_t port = line[host] == ':' ? strspn(line + host + 1, DIGITS) : 0;
    return host && isalnum((unsigned char)line[host - 1]) && (port || memchr(line, '.', host)) &&
           strchr("/ \t", line[host + (port ? port + 1 : 0)]);
}

static bool siege_recognizes(const char *text)
{
    return text_has_line(text, line_is_url);
}

/* Replaces ${NAME} and $(NAME). What the file does not define comes from the environment. */
static const char *line_expand(const char *line, const struct pairs *variables, struct arena *arena)
{
    struct text out = {0};
    for (const char *at = line; *at && out.length < EXPANDED_MAX; at++) {
        bool is_open = at[0] == '$' && (at[1] == '{' || at[1] == '(');
        size_t length = is_open ? variable_name_length(at + 2) : 0;
        if (length && at[2 + length] == (at[1] == '{' ? '}' : ')')) {
            const char *value = pairs_find(variables, arena_copy(arena, at + 2, length));
            if (value)
                text_add(&out, value);
            else
                marked_add_variable(&out, at + 2, length);
            at += length + 2;
        } else {
            at += at[0] == '\\' && at[1] == '$';
            text_append(&out, at, 1);
        }
    }
    const char *expanded = arena_string(arena, text_string(&out));
    text_free(&out);
    return expanded;
}

static const char *word_take(const char **at, const char *ends, struct arena *arena)
{
    size_t length = strcspn(*at, ends);
    const char *word = arena_copy(arena, *at, length);
    *at += length + strspn(*at + length, ends);
    *at += strspn(*at, " \t");
    return word;
}

static const char *file_type(const char *path)
{
    static const struct pair types[] = {
        {".json", "application/json"}, {".xml", "text/xml"}, {".txt", "text/plain"}};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++)
        if (strcasecmp(extension, types[i].key) == 0)
            return types[i].value;
    return FORM_TYPE;
}

/* URL [METHOD [-T TYPE;] [BODY | <FILE]] */
static void url_read(const char *line, struct position position, struct draft *draft,
                     struct arena *arena)
{
    const char *url = word_take(&line, " \t", arena), *type = NULL;
    struct draft_request request = {.position = position,
                                    .method = *line ? word_take(&line, " \t", arena) : "GET"};
    if (strncmp(line, "-T ", 3) == 0) {
        line += 3;
        type = word_take(&line, ";", arena);
    }
    if (*line && !type)
        type = *line == '<' ? file_type(line) : FORM_TYPE;
    if (type)
        pairs_add(&request.headers, arena, "Content-Type", type);
    request.body = *line && *line != '<' ? line : NULL;
    if (*line != '<' ||
        draft_use_body_file(draft, &request, line + 1 + strspn(line + 1, " \t"), arena))
        draft_add(draft, &request, url);
}

static void siege_read(struct source *source, struct draft *draft)
{
    struct pairs variables = {0};
    for (char *line; (line = source_take_line(source));) {
        struct position position = {.line = source->line};
        struct arena scratch = {0};
        size_t length = variable_name_length(line);
        const char *sign = line + length + strspn(line + length, " \t");
        if (length && *sign == '=' && variables.count < VARIABLES_MAX)
            pairs_add(&variables, &draft->arena, arena_copy(&scratch, line, length),
                      line_expand(sign + 1 + strspn(sign + 1, " \t"), &variables, &scratch));
        else if (line_is_url(line))
            url_read(line_expand(line, &variables, &scratch), position, draft, &scratch);
        else if (*line && *line != '#')
            notes_add(&draft->notes, position,
                      "left out: not a URL, or one of at most %d variables", VARIABLES_MAX);
        arena_free(&scratch);
    }
}

const struct format siege_format = {"siege targets", siege_recognizes, siege_read, false};

/* A list of URLs or paths, one a line, as a table of one column of encoded paths. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "scenarios/traffic/table.h"

/* Of the space at `at`, or 0. Text that is pasted from a page or a sheet brings Unicode's. */
static size_t space_length(const char *at)
{
    static const char *const wide[] = {"\u00a0", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004",
                                       "\u2005", "\u2006", "\u2007", "\u2008", "\u2009", "\u200a",
                                       "\u200b", "\u200e", "\u200f", "\u2028", "\u2029", "\u202f",
                                       "\u205f", "\u2060", "\u3000", "\ufeff"};
    for (size_t i = 0; (*at & 0x80) && i < COUNT_OF(wide); i++)
        if (strncmp(at, wide[i], strlen(wide[i])) == 0)
            return strlen(wide[i]);
    return *at == ' ' || *at == '\t';
}

/* Whether what follows a space reads as more of a name or a query, as in "/annual report.pdf",
 * and not as another field: a method, a version, a number, an option, a header, a body or a URL. */
static bool word_continues_path(const char *word)
{
    static const char *const fields[] = {"get",   "head",   "post",    "put",
                                         "patch", "delete", "options", "http"};
    size_t length = strcspn(word, " /?&");
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (length == strlen(fields[i]) && strncasecmp(word, fields[i], length) == 0)
            return false;
    bool has_small_letter = false;
    for (size_t i = 0; i < length; i++)
        has_small_letter |= islower((unsigned char)word[i]) || (word[i] & 0x80);
    return (isalpha((unsigned char)*word) || (*word & 0x80)) && has_small_letter &&
           strcspn(word, "=:") >= length;
}

static bool line_has_one_field(const char *line)
{
    for (const char *at = line; *at; at++)
        if (space_length(at) && (*at != ' ' || !word_continues_path(at + 1)))
            return false;
    return true;
}

static bool origins_match(const struct url *a, const struct url *b)
{
    return url_has_origin_of(a, b) &&
           strcmp(a->userinfo ? a->userinfo : "", b->userinfo ? b->userinfo : "") == 0;
}

#define IMPORT_HINT                                                                                \
    ". `abload import` reads curl commands, HAR files, access logs, and vegeta or siege targets"

static bool line_parse(struct url *url, const char *line, struct arena *arena, struct error *error)
{
    if (strstr(line, "${"))
        return error_set(
            error, "a list takes no templates; use `requests`, or write $%%7B for ${" IMPORT_HINT);
    if (!line_has_one_field(line))
        return error_set(error, "a line holds one URL or path, and nothing else. For a method, a "
                                "body or a weight, use `requests`; for a space in a path, write "
                                "%%20" IMPORT_HINT);
    if (line[0] == '/')
        return url_encode_path(&url->path, line, arena, error);
    if (strncasecmp(line, "http://", 7) != 0 && strncasecmp(line, "https://", 8) != 0)
        return error_set(error, "expected a path that starts with /, or an http or https URL, "
                                "with no quotes or title" IMPORT_HINT);
    return url_parse(url, line, arena, error);
}

static bool line_add(struct table_builder *builder, const char *line, struct arena *arena,
                     struct error *error)
{
    struct url *origin = &builder->table->origin;
    struct arena scratch = {0};
    struct url url = {.path = ""};
    bool is_added = line_parse(&url, line, &scratch, error);
    if (is_added && url.host && !origin->host) {
        *origin = url;
        origin->host = arena_string(arena, url.host);
        origin->userinfo = arena_string(arena, url.userinfo);
        origin->path = "/";
    } else if (is_added && url.host && !origins_match(origin, &url)) {
        is_added = error_set(error, "all URLs must have the scheme, host and port of the first, %s",
                             url_public(origin, &scratch));
    }
    if (is_added)
        table_add_cell(builder, url.path, strlen(url.path), 0);
    arena_free(&scratch);
    return is_added;
}

/* Cuts the next line off `rest`, without its comment or the spaces around it. A # after a space
 * starts a comment, as one at the start does. */
static const char *line_take(char **rest)
{
    char *line = *rest;
    char *line_end = line + strcspn(line, "\r\n");
    *rest = *line_end ? line_end + line_end_length(line_end) : NULL;
    while (space_length(line))
        line += space_length(line);
    char *end = line;
    for (char *at = line; at < line_end && !(*at == '#' && (at == line || at > end));) {
        size_t length = space_length(at);
        at += length ? length : 1;
        end = length ? end : at;
    }
    *end = '\0';
    return line;
}

struct table *url_list_read(const char *path, struct arena *arena, struct problems *problems)
{
    struct table *table = arena_allocate(arena, 1, sizeof *table);
    *table = (struct table){.path = path, .is_list = true, .column_count = 1};
    table->columns = arena_allocate(arena, 1, sizeof *table->columns);
    struct table_builder builder = {.table = table};
    struct text text = {0};
    struct error error;
    bool is_read = table_text_read(path, &text, problems);
    struct line_list spaced = {0}, separated = {0};
    char *rest = text.bytes;
    for (unsigned number = 1; is_read && rest; number++) {
        const char *line = line_take(&rest);
        if (!*line)
            continue;
        if (strchr(line, ' '))
            line_list_add(&spaced, number);
        if (strchr(",;|\"", line[strlen(line) - 1]))
            line_list_add(&separated, number);
        is_read = line_add(&builder, line, arena, &error);
        if (!is_read)
            problems_add(problems, (struct place){path, number, 0}, "%s", error.message);
    }
    if (is_read && !builder.cell_count)
        problems_add(problems, (struct place){.source = path}, "the list has no URL or path");
    if (is_read && spaced.count)
        problems_warn(problems, (struct place){.source = path},
                      "a space on %s is sent as %%20, and what follows it as part of the path",
                      line_list_text(&spaced).text);
    if (is_read && separated.count)
        problems_warn(problems, (struct place){.source = path},
                      "the separator or quote at the end of %s is sent as part of the path",
                      line_list_text(&separated).text);
    text_free(&text);
    table_finish(&builder, is_read, arena);
    return table;
}

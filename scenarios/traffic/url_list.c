/* A list of URLs or paths, one a line, as a table of one column of encoded paths. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "scenarios/traffic/table.h"

static bool origins_match(const struct url *a, const struct url *b)
{
    return a->is_tls == b->is_tls && a->port == b->port && strcasecmp(a->host, b->host) == 0 &&
           strcmp(a->userinfo ? a->userinfo : "", b->userinfo ? b->userinfo : "") == 0;
}

static bool line_parse(struct url *url, const char *line, struct arena *arena, struct error *error)
{
    if (strstr(line, "${"))
        return error_set(error, "a list takes no templates; use `requests`, or write $%%7B for ${");
    if (line[0] == '/')
        return url_encode_path(&url->path, line, arena, error);
    if (!strstr(line, "://"))
        return error_set(error, "expected a path that starts with /, or a URL");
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

/* A # after a space starts a comment, as one at the start does. */
static char *line_trim(char *line)
{
    line += strspn(line, " \t");
    char *end = line;
    while (*end && !(*end == '#' && (end == line || isblank((unsigned char)end[-1]))))
        end++;
    while (end > line && isblank((unsigned char)end[-1]))
        end--;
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
    char *rest = text.bytes;
    for (unsigned number = 1; is_read && rest; number++) {
        const char *line = line_trim(strsep(&rest, "\n"));
        is_read = !*line || line_add(&builder, line, arena, &error);
        if (!is_read)
            problems_add(problems, (struct place){path, number, 0}, "%s", error.message);
    }
    if (is_read && !builder.cell_count)
        problems_add(problems, (struct place){.source = path}, "the list has no URL or path");
    text_free(&text);
    table_finish(&builder, is_read, arena);
    return table;
}

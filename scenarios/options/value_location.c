/* Files, URLs and addresses. */
#include <stdlib.h>
#include <string.h>

#include "scenarios/input/file.h"
#include "scenarios/options/secrets.h"
#include "scenarios/options/value.h"

const char *value_locate(const struct value *value)
{
    const struct draft *draft = value->draft;
    bool is_absolute = value->text[0] == '/' || strstr(value->text, "${ABLOAD_TMP}") == value->text;
    const char *path = is_absolute || draft->layer != LAYER_FILE || !draft->folder
                           ? arena_string(draft->arena, value->text)
                           : arena_format(draft->arena, "%s/%s", draft->folder, value->text);
    strings_add(draft->inputs, draft->arena, path);
    return path;
}

bool value_file(const struct value *value, struct error *error)
{
    const char **path = value->field;
    *path = value_locate(value);
    return file_check(*path, false, error);
}

bool value_folder(const struct value *value, struct error *error)
{
    const char **path = value->field;
    *path = value_locate(value);
    return file_check(*path, true, error);
}

bool value_future_files(const struct value *value, struct error *error)
{
    (void)error;
    strings_add(value->field, value->draft->arena, value_locate(value));
    return true;
}

bool value_files(const struct value *value, struct error *error)
{
    const struct strings *files = value->field;
    const char *path = value_locate(value);
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(basename(files->items[i]), basename(path)) == 0)
            return error_set(error, "two files are named %s", basename(path));
    return file_check(path, false, error) && value_future_files(value, error);
}

bool value_socket(const struct value *value, struct error *error)
{
    enum {
        SOCKET_PATH_MAX = 107
    };
    const char **path = value->field;
    *path = value_locate(value);
    return strlen(*path) <= SOCKET_PATH_MAX ||
           error_set(error, "%s is longer than the %d bytes that a socket's path can have", *path,
                     SOCKET_PATH_MAX);
}

bool value_url(const struct value *value, struct error *error)
{
    if (!url_parse_template(value->field, value->text, value->draft->arena, error))
        return false;
    secrets_add_url(value->draft, value->text, value->field);
    return true;
}

bool value_url_text(const struct value *value, struct error *error)
{
    struct url url;
    if (!url_parse(&url, value->text, value->draft->arena, error))
        return false;
    secrets_add_url(value->draft, value->text, &url);
    return value_text(value, error);
}

bool value_address(const struct value *value, struct error *error)
{
    const char *address = url_address(value->text, value->draft->arena);
    if (!address)
        return error_set(error, "\"%s\" is not an IP address", value->text);
    strings_add(value->field, value->draft->arena, address);
    return true;
}

/* Reads HOST:ADDRESS or HOST:PORT:ADDRESS. */
static bool redirect_read(struct redirect *redirect, struct arena *arena)
{
    const char *text = redirect->text;
    bool has_brackets = text[0] == '[';
    size_t length = strcspn(text + has_brackets, has_brackets ? "]" : ":");
    const char *rest = strchr(text + has_brackets + length, ':');
    if (!length || !rest)
        return false;
    redirect->host = arena_copy(arena, text + has_brackets, length);
    char *end = NULL;
    unsigned long port = strtoul(++rest, &end, 10);
    if (*end == ':' && port >= 1 && port <= UINT16_MAX)
        redirect->address = url_address(end + 1, arena);
    if (redirect->address)
        redirect->port = (uint16_t)port;
    else
        redirect->address = url_address(rest, arena);
    return redirect->address != NULL;
}

bool value_resolve(const struct value *value, struct error *error)
{
    struct draft *draft = value->draft;
    struct redirect redirect = {.arm = value->owner,
                                .text = value->text,
                                .address = url_address(value->text, draft->arena),
                                .place = value->place};
    if (!redirect.address && !redirect_read(&redirect, draft->arena))
        return error_set(error, "\"%s\" is not an IP address, HOST:IP or HOST:PORT:IP",
                         value->text);
    draft->redirects =
        arena_extend(draft->arena, draft->redirects, draft->redirect_count, sizeof redirect);
    draft->redirects[draft->redirect_count++] = redirect;
    return true;
}

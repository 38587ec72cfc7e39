#include "scenarios/options/secrets.h"

#include <string.h>
#include <strings.h>

#include "scenarios/options/credentials.h"
#include "scenarios/traffic/table.h"
#include "scenarios/traffic/template.h"

enum {
    REPEATS_WINDOW = 256,
    PREFIX_MIN = 8 /* longer than "Bearer " */
};

static void form_add(struct strings *secrets, const char *form, struct arena *arena)
{
    /* A repeat does no harm, so only the latest are searched, which keeps a huge file fast. */
    size_t first = secrets->count > REPEATS_WINDOW ? secrets->count - REPEATS_WINDOW : 0;
    for (size_t i = first; i < secrets->count; i++)
        if (strcmp(secrets->items[i], form) == 0)
            return;
    if (*form)
        strings_add(secrets, arena, form);
}

void secrets_add(struct scenario *scenario, const char *secret, struct arena *arena)
{
    const char *encoded = NULL;
    struct error error;
    form_add(&scenario->secrets, secret, arena);
    if (url_encode_path(&encoded, secret, arena, &error))
        form_add(&scenario->secrets, encoded, arena);
}

static const char *userinfo_secret(const char *userinfo, struct arena *arena)
{
    size_t length = strcspn(userinfo, ":");
    bool has_password = userinfo[length] && userinfo[length + 1];
    return has_password ? userinfo + length + 1 : arena_copy(arena, userinfo, length);
}

void secrets_add_url(struct scenario *scenario, const char *written, const struct url *url,
                     struct arena *arena)
{
    if (!url->userinfo)
        return;
    if (written) {
        const char *authority = strchr(written, '/') + 2;
        const char *userinfo = arena_copy(arena, authority, strcspn(authority, "@"));
        secrets_add(scenario, userinfo_secret(userinfo, arena), arena);
    }
    secrets_add(scenario, userinfo_secret(url->userinfo, arena), arena);
}

/* Adds the text. Of a template, it adds what precedes the first placeholder, if that is long. */
static void credential_add(struct strings *found, struct arena *arena, const char *text,
                           size_t length)
{
    const char *placeholder = memmem(text, length, "${", 2);
    if (!placeholder || placeholder - text >= PREFIX_MIN)
        strings_add(found, arena,
                    arena_copy(arena, text, placeholder ? (size_t)(placeholder - text) : length));
}

static void cookies_add(struct strings *found, struct arena *arena, const char *cookies)
{
    for (const char *at = cookies; (at = strchr(at, '='));) {
        at += 1 + strspn(at + 1, " \"");
        size_t length = strcspn(at, "\"; ");
        credential_add(found, arena, at, length);
        at += length;
    }
}

static void header_add(struct strings *found, struct arena *arena, const struct pair *header)
{
    if (!credential_names_header(header->key))
        return;
    credential_add(found, arena, header->value, strlen(header->value));
    /* What follows a scheme such as Bearer or Basic. */
    const char *space = strchr(header->value, ' ');
    const char *token = space ? space + strspn(space, " ") : "";
    if (strcasestr(header->key, "cookie"))
        cookies_add(found, arena, header->value);
    else
        credential_add(found, arena, token, strlen(token));
}

struct strings secrets_in_headers(const struct scenario *scenario, struct arena *arena)
{
    struct strings found = {0};
    const struct request *request = NULL;
    for (size_t i = 0; (request = scenario_request_at(scenario, i)); i++)
        for (size_t j = 0; j < request->headers.count; j++)
            header_add(&found, arena, &request->headers.items[j]);
    return found;
}

static void fields_add(struct strings *found, struct arena *arena, const char *text)
{
    if (!text)
        return;
    const char *end = text + strlen(text);
    for (struct credential field = {.end = text};
         (field = credential_find_in_request(field.end, end)).start;)
        strings_add(found, arena,
                    arena_copy(arena, field.start, (size_t)(field.end - field.start)));
}

struct strings secrets_in_fields(const struct scenario *scenario, struct arena *arena)
{
    struct strings found = {0};
    fields_add(&found, arena, scenario->ready.path);
    for (size_t i = 0; i < scenario->arm_count; i++) {
        fields_add(&found, arena, scenario->arms[i].url.path);
        fields_add(&found, arena, scenario->arms[i].metrics_url);
    }
    const struct request *request = NULL;
    for (size_t i = 0; (request = scenario_request_at(scenario, i)); i++) {
        fields_add(&found, arena, request->path);
        if (!request->is_body_verbatim)
            fields_add(&found, arena, request->body);
    }
    return found;
}

static bool template_uses(const struct template *template, size_t column)
{
    for (const struct piece *piece = template->pieces; piece->kind != PLACEHOLDER_NONE; piece++)
        if (piece->kind == PLACEHOLDER_CELL && piece->column == column)
            return true;
    return false;
}

bool secrets_in_column(const struct scenario *scenario, size_t column)
{
    const struct request *request = NULL;
    for (size_t i = 0; (request = scenario_request_at(scenario, i)); i++) {
        for (size_t j = 0; j < request->headers.count; j++)
            if (request->header_templates[j] &&
                template_uses(request->header_templates[j], column) &&
                credential_names_header(request->headers.items[j].key))
                return true;
    }
    const char *name = scenario->data->columns[column].name;
    return name && credential_names_field(name, strlen(name));
}

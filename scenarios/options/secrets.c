#include "scenarios/options/secrets.h"

#include <string.h>
#include <strings.h>

#include "scenarios/traffic/table.h"

enum {
    REPEATS_WINDOW = 256,
    PREFIX_MIN = 8 /* longer than "Bearer " */
};

bool secrets_header_is_credential(const char *name)
{
    static const char *const parts[] = {"auth",    "cookie",    "key",        "token", "secret",
                                        "session", "signature", "credential", "passw", "jwt"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strcasestr(name, parts[i]))
            return true;
    return false;
}

static void form_add(struct draft *draft, const char *form)
{
    struct strings *secrets = &draft->scenario->secrets;
    /* A repeat does no harm, so a huge file need not pay for finding every one. */
    size_t first = secrets->count > REPEATS_WINDOW ? secrets->count - REPEATS_WINDOW : 0;
    for (size_t i = first; i < secrets->count; i++)
        if (strcmp(secrets->items[i], form) == 0)
            return;
    if (*form)
        strings_add(secrets, draft->arena, form);
}

void secrets_add(struct draft *draft, const char *secret)
{
    const char *encoded = NULL;
    struct error error;
    if (!draft->scenario)
        return;
    form_add(draft, secret);
    if (url_encode_path(&encoded, secret, draft->arena, &error))
        form_add(draft, encoded);
}

static void userinfo_add(struct draft *draft, const char *userinfo)
{
    size_t length = strcspn(userinfo, ":");
    bool has_password = userinfo[length] && userinfo[length + 1];
    secrets_add(draft,
                has_password ? userinfo + length + 1 : arena_copy(draft->arena, userinfo, length));
}

void secrets_add_url(struct draft *draft, const char *written, const struct url *url)
{
    if (!url->userinfo)
        return;
    const char *authority = strchr(written, '/') + 2;
    userinfo_add(draft, arena_copy(draft->arena, authority, strcspn(authority, "@")));
    userinfo_add(draft, url->userinfo);
}

/* A template's holes are no secret, but what comes before the first may be most of one. */
static void credential_add(struct draft *draft, const char *text, size_t length)
{
    const char *hole = memmem(text, length, "${", 2);
    if (!hole || hole - text >= PREFIX_MIN)
        secrets_add(draft, arena_copy(draft->arena, text, hole ? (size_t)(hole - text) : length));
}

static void cookies_add(struct draft *draft, const char *cookies)
{
    for (const char *at = cookies; (at = strchr(at, '='));) {
        at += 1 + strspn(at + 1, " \"");
        size_t length = strcspn(at, "\"; ");
        credential_add(draft, at, length);
        at += length;
    }
}

static void header_add(struct draft *draft, const struct pair *header)
{
    if (!secrets_header_is_credential(header->key))
        return;
    credential_add(draft, header->value, strlen(header->value));
    /* What follows a scheme such as Bearer or Basic. */
    const char *space = strchr(header->value, ' ');
    const char *token = space ? space + strspn(space, " ") : "";
    if (strcasestr(header->key, "cookie"))
        cookies_add(draft, header->value);
    else
        credential_add(draft, token, strlen(token));
}

void secrets_settle(struct draft *draft)
{
    const struct scenario *scenario = draft->scenario;
    if (scenario->urls && scenario->urls->origin.userinfo)
        userinfo_add(draft, scenario->urls->origin.userinfo);
    for (size_t i = 0; i < scenario->request_count; i++)
        for (size_t j = 0; j < scenario->requests[i].headers.count; j++)
            header_add(draft, &scenario->requests[i].headers.items[j]);
}

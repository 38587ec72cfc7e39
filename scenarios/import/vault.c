#include "scenarios/import/vault.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <uriparser/Uri.h>

#include "scenarios/import/fields.h"
#include "scenarios/options/credentials.h"

enum {
    SECRETS_MAX = 256,
    VALUES_PER_NAME = 9,
    STEM_MAX = 40,
    TEXTS_MAX = DRAFT_HEADERS_MAX + 3
};

struct secret {
    const char *variable;
    const char *stem;  /* the variable without its number */
    const char *value; /* NULL for a variable of the input's own */
    const char *meaning;
    struct position position;
    bool stands_for_several;
};

/* Lists where the request has marked text, and returns the count. */
static size_t texts_list(struct draft_request *request, const char **texts[TEXTS_MAX])
{
    size_t count = 0;
    texts[count++] = &request->path;
    for (size_t i = 0; i < request->headers.count; i++)
        texts[count++] = &request->headers.items[i].value;
    if (request->body)
        texts[count++] = &request->body;
    return count;
}

static struct secret *secret_named(const struct vault *vault, const char *variable)
{
    for (size_t i = 0; i < vault->count; i++)
        if (strcmp(vault->secrets[i].variable, variable) == 0)
            return &vault->secrets[i];
    return NULL;
}

static void secret_keep(struct vault *vault, struct secret secret)
{
    if (vault->count == SECRETS_MAX)
        return;
    vault->secrets =
        arena_extend(&vault->draft->arena, vault->secrets, vault->count, sizeof secret);
    vault->secrets[vault->count++] = secret;
}

/* The name of the next variable from `*at` on, which moves past it; or NULL. */
static const char *variable_next(const char **at, struct arena *arena)
{
    const char *start = strstr(*at, MARK_OPEN "env:");
    if (!start)
        return NULL;
    start += strlen(MARK_OPEN "env:");
    *at = start + strcspn(start, MARK_CLOSE);
    return arena_copy(arena, start, (size_t)(*at - start));
}

void vault_reserve(struct vault *vault, const struct draft_request *request)
{
    struct draft_request copy = *request;
    const char **texts[TEXTS_MAX];
    size_t count = texts_list(&copy, texts);
    texts[count++] = &copy.origin;
    for (size_t i = 0; i < count; i++) {
        const char *at = *texts[i], *name = NULL;
        while ((name = variable_next(&at, &vault->draft->arena)))
            if (!secret_named(vault, name))
                secret_keep(vault, (struct secret){.variable = name, .stem = ""});
    }
}

/* X-Api-Key gives API_KEY, and user%5Bpassword%5D gives USER_PASSWORD. */
static const char *stem_make(const char *name, size_t length, struct arena *arena)
{
    char stem[STEM_MAX + 1] = "";
    size_t kept = 0;
    for (size_t i = strncasecmp(name, "X-", 2) ? 0 : 2; i < length && kept < STEM_MAX; i++) {
        if (isalpha((unsigned char)name[i]) || (kept && isdigit((unsigned char)name[i])))
            stem[kept++] = (char)toupper((unsigned char)name[i]);
        else if (kept && stem[kept - 1] != '_')
            stem[kept++] = '_';
        i += name[i] == '%' ? 2 : 0;
    }
    kept -= kept && stem[kept - 1] == '_';
    stem[kept] = '\0';
    /* Every shell sets PWD. */
    return !kept || strcmp(stem, "PWD") == 0 ? "PASSWORD" : arena_string(arena, stem);
}

/* The variable for a secret's value. Values beyond the `most` of one stem share the first's. */
static const char *variable_choose(struct vault *vault, struct secret secret, size_t most)
{
    struct secret *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < vault->count; i++) {
        struct secret *known = &vault->secrets[i];
        if (strcmp(known->stem, secret.stem) != 0)
            continue;
        if (strcmp(known->value, secret.value) == 0)
            return known->variable;
        first = first ? first : known;
        count++;
    }
    if (first && (count >= most || vault->count == SECRETS_MAX)) {
        first->stands_for_several = true;
        secret.variable = first->variable;
    } else {
        secret.variable = secret.stem;
        for (size_t number = 2; secret_named(vault, secret.variable); number++)
            secret.variable = arena_format(&vault->draft->arena, "%s_%zu", secret.stem, number);
    }
    /* One that shares a variable is kept only so that its copies are found. */
    if (count < 2 * VALUES_PER_NAME)
        secret_keep(vault, secret);
    return secret.variable;
}

static void text_replace(const char **text, struct text *changed, const char *rest,
                         struct arena *arena)
{
    if (rest != *text)
        *text = arena_format(arena, "%s%s", text_string(changed), rest);
    text_free(changed);
}

static void fields_take(struct vault *vault, const char **text, struct position position)
{
    struct arena *arena = &vault->draft->arena;
    struct text changed = {0};
    const char *start = *text + strspn(*text, " \t\r\n"), *at = *text;
    for (struct field field; (field = field_find_secret(start, at > start ? at : start)).start;) {
        char *value = arena_copy(arena, field.start, (size_t)(field.end - field.start));
        if (field.is_encoded)
            uriUnescapeInPlaceA(value);
        const char *meaning = arena_format(arena, "the value of %.*s, without any escapes",
                                           (int)field.name_length, field.name);
        struct secret secret = {
            NULL, stem_make(field.name, field.name_length, arena), value, meaning, position, false};
        const char *variable = variable_choose(vault, secret, VALUES_PER_NAME);
        text_append(&changed, at, (size_t)(field.start - at));
        marked_add_variable(&changed, variable, strlen(variable));
        at = field.end;
    }
    text_replace(text, &changed, at, arena);
}

/* Whether its values all come from variables already, as in "session=$ID; theme=$THEME". */
static bool value_is_variables(const char *at)
{
    while (*at) {
        size_t length = marked_plain_length(at);
        if (!at[length] || (length > 1 && memchr(at, '=', length) != at + length - 1))
            return false;
        at += length + marked_template_length(at + length);
    }
    return true;
}

/* Each cookie is kept by itself too, since a page may repeat one in a path or a body. */
static void cookies_keep(struct vault *vault, const char *cookies, struct position position)
{
    struct arena *arena = &vault->draft->arena;
    for (const char *at = cookies; *at && vault->count < SECRETS_MAX / 2; at += strspn(at, "; ")) {
        size_t length = strcspn(at, ";"), name_length = strcspn(at, "=;");
        const char *name = arena_format(arena, "cookie-%.*s", (int)name_length, at);
        if (name_length < length && length - name_length > 8)
            variable_choose(
                vault,
                (struct secret){NULL, stem_make(name, strlen(name), arena),
                                arena_copy(arena, at + name_length + 1, length - name_length - 1),
                                "the value of that cookie", position, false},
                1);
        at += length;
    }
}

/* Of the scheme that starts an Authorization header, with its space; or 0. */
static size_t scheme_length(const char *value)
{
    static const char *const schemes[] = {"Bearer ", "Basic ", "Token ", "ApiKey ", "Digest ",
                                          "OAuth ",  "JWT ",   "Bot ",   "Key ",    "Api-Key "};
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (strncasecmp(value, schemes[i], strlen(schemes[i])) == 0)
            return strlen(schemes[i]);
    size_t length = strcspn(value, " " MARK_OPEN);
    return value[length] == ' ' && value[length + 1] == *MARK_OPEN ? length + 1 : 0;
}

static void header_take(struct vault *vault, struct pair *header, struct position position)
{
    struct arena *arena = &vault->draft->arena;
    int kept = (int)scheme_length(header->value);
    struct secret secret = {.stem = stem_make(header->key, strlen(header->key), arena),
                            .value = header->value + kept,
                            .meaning = arena_format(arena, "the value of the %s header%s%.*s",
                                                    header->key, kept ? ", after " : "",
                                                    kept ? kept - 1 : 0, header->value),
                            .position = position};
    if (value_is_variables(secret.value))
        return;
    if (strncasecmp(header->value, "Basic ", 6) == 0) {
        secret.stem = "BASIC_AUTH";
        secret.meaning = "USER:PASSWORD in base64, as from: printf %s USER:PASSWORD | base64 -w0";
    } else if (kept && strcasecmp(header->key, "Authorization") == 0) {
        secret.stem = "TOKEN";
    }
    const char *variable =
        variable_choose(vault, secret, vault->draft->is_one_user ? 1 : VALUES_PER_NAME);
    if (strcasecmp(header->key, "Cookie") == 0)
        cookies_keep(vault, header->value, position);
    header->value =
        arena_format(arena, "%.*s" MARK_OPEN "env:%s" MARK_CLOSE, kept, header->value, variable);
}

void vault_take(struct vault *vault, struct draft_request *request)
{
    for (size_t i = 0; i < request->headers.count; i++) {
        struct pair *header = &request->headers.items[i];
        if (credential_names_header(header->key) || strncasecmp(header->value, "Bearer ", 7) == 0)
            header_take(vault, header, request->position);
        else
            fields_take(vault, &header->value, request->position);
    }
    fields_take(vault, &request->path, request->position);
    if (request->body)
        fields_take(vault, &request->body, request->position);
}

/* A short value or a plain word, such as "password", turns up elsewhere by chance. */
static bool value_is_distinctive(const char *value)
{
    return value && !strpbrk(value, MARK_OPEN MARK_CLOSE) && marked_is_text(value) &&
           strlen(value) >= (strpbrk(value, "0123456789") ? 8U : 16U);
}

static void copies_take(const struct secret *secret, const char **text, struct arena *arena)
{
    struct text changed = {0};
    size_t length = strlen(secret->value);
    const char *rest = *text;
    for (const char *at = rest; *at; at += marked_template_length(at)) {
        const char *end = at + marked_plain_length(at);
        while ((at = memmem(at, (size_t)(end - at), secret->value, length))) {
            text_append(&changed, rest, (size_t)(at - rest));
            marked_add_variable(&changed, secret->variable, strlen(secret->variable));
            rest = at += length;
        }
        at = end;
    }
    text_replace(text, &changed, rest, arena);
}

void vault_take_copies(struct vault *vault, struct draft_request *request)
{
    const char **texts[TEXTS_MAX];
    size_t count = texts_list(request, texts);
    for (size_t i = 0; i < vault->count; i++) {
        if (!value_is_distinctive(vault->secrets[i].value))
            continue;
        for (size_t k = 0; k < count; k++)
            copies_take(&vault->secrets[i], texts[k], &vault->draft->arena);
    }
}

static void variables_explain(struct vault *vault, const char *at, struct strings *seen)
{
    struct draft *draft = vault->draft;
    for (const char *name = NULL; (name = variable_next(&at, &draft->arena));) {
        size_t i = 0;
        while (i < seen->count && strcmp(seen->items[i], name) != 0)
            i++;
        if (i < seen->count || seen->count > SECRETS_MAX)
            continue;
        strings_add(seen, &draft->arena, name);
        const struct secret *secret = secret_named(vault, name);
        if (seen->count > SECRETS_MAX)
            notes_add(&draft->notes, (struct position){0},
                      "`abload check` lists further variables");
        else if (!secret || !secret->value)
            notes_add(&draft->notes, (struct position){0}, "set %s before the run", name);
        else
            notes_add(&draft->notes, (struct position){0}, "set %s to %s (%s %u)%s", name,
                      secret->meaning, secret->position.entry ? "entry" : "line",
                      secret->position.entry ? secret->position.entry : secret->position.line,
                      secret->stands_for_several ? "; it stands for several values" : "");
    }
}

void vault_explain(struct vault *vault)
{
    struct strings seen = {0};
    variables_explain(vault, vault->draft->target, &seen);
    for (size_t i = 0; i < vault->draft->count; i++) {
        const char **texts[TEXTS_MAX];
        size_t count = texts_list(vault->draft->requests[i], texts);
        for (size_t k = 0; k < count; k++)
            variables_explain(vault, *texts[k], &seen);
    }
}

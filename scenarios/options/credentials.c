#include "scenarios/options/credentials.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "scenarios/base/memory.h"

enum {
    NAME_MAX_BYTES = 64
};

bool credential_names_header(const char *name)
{
    static const char *const parts[] = {"auth",    "cookie",    "key",        "token", "secret",
                                        "session", "signature", "credential", "passw", "jwt"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strcasestr(name, parts[i]))
            return true;
    return false;
}

bool credential_names_field(const char *name, size_t length)
{
    static const char *const words[] = {"sig", "sid",  "pw",   "pwd",   "pass",
                                        "pin", "code", "hmac", "bearer"};
    char last[NAME_MAX_BYTES + 1] = "";
    size_t kept = length < NAME_MAX_BYTES ? length : NAME_MAX_BYTES;
    memcpy(last, name + length - kept, kept);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(last, words[i]) == 0)
            return true;
    bool is_lookalike =
        strcasestr(last, "keyword") || (strcasestr(last, "author") && !strcasestr(last, "authori"));
    return !is_lookalike && credential_names_header(last);
}

static bool byte_is_among(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

/* Where the name that ends at `end` starts, if it is a credential's; or NULL. */
static const char *name_find(const char *start, const char *end)
{
    const char *name = end;
    while (name > start && (isalnum((unsigned char)name[-1]) || byte_is_among(name[-1], "_-.[]%")))
        name--;
    if (name > start && name[-1] == '\\' && end - name > 5 && memcmp(name, "u0026", 5) == 0)
        name += 5; /* JSON's & */
    return credential_names_field(name, (size_t)(end - name)) ? name : NULL;
}

/* A value ends before one of `stops`, or where a template fills in the rest. */
static struct credential value_take(const char *start, const char *end, const char *stops)
{
    const char *at = start;
    while (at < end && !byte_is_among(*at, stops) && !(*at == '$' && at + 1 < end && at[1] == '{'))
        at++;
    return (struct credential){at > start ? start : NULL, at};
}

/* `quote` may be the one that ends the name of a JSON field. */
static struct credential json_field_take(const char *start, const char *quote, const char *end)
{
    const char *at = quote + 1;
    while (at < end && byte_is_among(*at, ": \t\r\n"))
        at++;
    if (at == end || *at != '"' || !memchr(quote, ':', (size_t)(at - quote)) ||
        !name_find(start, quote))
        return (struct credential){0};
    return value_take(at + 1, end, "\"");
}

struct credential credential_find_in_request(const char *at, const char *end)
{
    struct credential found = {0};
    for (const char *start = at; !found.start && at < end; at++) {
        if (*at == '=' && name_find(start, at))
            found = value_take(at + 1, end, "&#\"\r\n");
        else if (*at == '"')
            found = json_field_take(start, at, end);
    }
    return found;
}

static struct credential parameter_take(const char *start, const char *sign, const char *end)
{
    const char *name = name_find(start, sign);
    /* The last two end an & that was written as &amp; or \u0026. */
    if (!name || name == start || !byte_is_among(name[-1], "?&;6"))
        return (struct credential){0};
    return value_take(sign + 1, end, "&#?\"'`\\<>( \t\r\n");
}

static struct credential password_take(const char *authority, const char *end)
{
    const char *colon = value_take(authority, end, ":/?#@ \t\r\n").end;
    if (colon == end || *colon != ':')
        return (struct credential){0};
    struct credential password = value_take(colon + 1, end, "/?#@\" \t\r\n");
    return password.end < end && *password.end == '@' ? password : (struct credential){0};
}

struct credential credential_find_in_text(const char *at, const char *end)
{
    for (const char *start = at; at < end; at++) {
        struct credential found = {0};
        if (*at == '=')
            found = parameter_take(start, at, end);
        else if (end - at > 3 && memcmp(at, "://", 3) == 0)
            found = password_take(at + 3, end);
        if (found.start && *found.start != '$') /* which a shell fills in */
            return found;
    }
    return (struct credential){0};
}

#include "scenarios/import/fields.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "scenarios/import/marked.h"
#include "scenarios/options/credentials.h"

enum {
    NAME_MAX_BYTES = 64,
    USERINFO_MAX_BYTES = 512
};

/* The name that ends at `end`, if it is a credential's. */
static struct field name_take(const char *text, const char *end)
{
    const char *name = end;
    while (name > text && end - name < NAME_MAX_BYTES &&
           (isalnum((unsigned char)name[-1]) || strchr("_-.[]%", name[-1])))
        name--;
    /* It may be in a URL that is itself a parameter, or follow JSON's escape for &. */
    for (const char *at = name; at + 3 <= end; at++)
        if (strncasecmp(at, "%3F", 3) == 0 || strncmp(at, "%26", 3) == 0)
            name = at + 3;
    if (end - name > 5 && strncmp(name, "u0026", 5) == 0)
        name += 5;
    size_t length = (size_t)(end - name);
    return credential_names_field(name, length)
               ? (struct field){.name = name, .name_length = length}
               : (struct field){0};
}

static struct field value_set(struct field field, const char *start, size_t length)
{
    if (length && marked_template_length(start) != length) {
        field.start = start;
        field.end = start + length;
    }
    return field;
}

/* Of a JSON string's contents. */
static size_t string_length(const char *start)
{
    const char *at = start;
    while (*at && *at != '"')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return (size_t)(at - start);
}

/* name=VALUE, where the sign may be percent-encoded. */
static struct field parameter_take(const char *text, const char *sign, const char *value)
{
    struct field field = name_take(text, sign);
    if (!field.name)
        return field;
    bool is_json = *text == '{' || *text == '[';
    if (*value == '"' && !is_json)
        return value_set(field, value + 1, string_length(value + 1));
    const char *stops = is_json ? "&\"\\" : "&\r\n";
    if (*text == '<')
        stops = "&\"<";
    else if (*text == '/' && field.name > text && field.name[-1] == ';')
        stops = "&;?/";
    field.is_encoded = true;
    return value_set(field, value, strcspn(value, stops));
}

/* "name": VALUE, also within a JSON string; or a part of a multipart form. */
static struct field member_take(const char *text, const char *quote)
{
    bool is_nested = quote > text && quote[-1] == '\\';
    struct field field = name_take(text, quote - is_nested);
    if (!field.name)
        return field;
    const char *at = quote + 1 + strspn(quote + 1, " \t\r\n");
    if (*at != ':') {
        const char *blank = strncmp(text, "--", 2) == 0 ? strstr(quote, "\r\n\r\n") : NULL;
        const char *end = blank ? strstr(blank + 2, "\r\n--") : NULL;
        return end && end > blank + 4 ? value_set(field, blank + 4, (size_t)(end - blank - 4))
                                      : field;
    }
    at += 1 + strspn(at + 1, " \t\r\n");
    if (is_nested && strncmp(at, "\\\"", 2) == 0) {
        const char *end = strstr(at + 2, "\\\"");
        return end ? value_set(field, at + 2, (size_t)(end - at - 2)) : field;
    }
    if (*at == '"')
        return value_set(field, at + 1, string_length(at + 1));
    if (*at == '[' && at[1 + strspn(at + 1, " \t\r\n")] == '"') {
        const char *end = at;
        while (*end && *end != ']')
            end +=
                1 + (*end == '"' ? string_length(end + 1) + !!end[1 + string_length(end + 1)] : 0);
        return value_set(field, at, (size_t)(end - at) + (*end != '\0'));
    }
    /* A number with a name such as max_tokens is a count. */
    bool is_count = field.name[field.name_length - 1] == 's' && field.name_length > strlen("pass");
    return is_count ? field : value_set(field, at, strspn(at, "0123456789"));
}

/* <name>VALUE< */
static struct field element_take(const char *text, const char *bracket)
{
    struct field field = name_take(text, bracket);
    if (!field.name || field.name == text || !strchr("<:", field.name[-1]))
        return (struct field){0};
    size_t length = strcspn(bracket + 1, "<");
    bool is_leaf = strncmp(bracket + 1 + length, "</", 2) == 0;
    return is_leaf && strspn(bracket + 1, " \t\r\n") < length
               ? value_set(field, bracket + 1, length)
               : field;
}

/* ://user:VALUE@ */
static struct field password_take(const char *at)
{
    size_t length = 3;
    while (length < USERINFO_MAX_BYTES && at[length] && !strchr("/?" MARK_OPEN, at[length]))
        length++;
    struct credential found = credential_find_in_text(at, at + length);
    return (struct field){found.start, found.end, "password", strlen("password"), true};
}

/* A JSON Web Token is a credential under any name. */
static struct field web_token_take(const char *start, const char **after)
{
    size_t dots = 0;
    const char *at = start;
    for (; isalnum((unsigned char)*at) || *at == '-' || *at == '_' || *at == '.'; at++)
        dots += *at == '.';
    *after = at - 1;
    return (struct field){dots >= 2 ? start : NULL, at, "token", strlen("token"), false};
}

struct field field_find_secret(const char *text, const char *at)
{
    struct field field = {0};
    for (; *at && !field.start; at++) {
        if (marked_template_length(at))
            at += marked_template_length(at) - 1;
        else if (*at == '=')
            field = parameter_take(text, at, at + 1);
        else if (*at == '%' && strncasecmp(at, "%3D", 3) == 0)
            field = parameter_take(text, at, at + 3);
        else if (*at == '"')
            field = member_take(text, at);
        else if (*at == '>')
            field = element_take(text, at);
        else if (*at == ':' && strncmp(at, "://", 3) == 0)
            field = password_take(at);
        else if (*at == 'e' && strncmp(at, "eyJ", 3) == 0)
            field = web_token_take(at, &at);
    }
    return field;
}

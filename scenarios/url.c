#include "scenarios/url.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <uriparser/Uri.h>

#include "scenarios/base/text.h"

static const char free_port[] = ":${PORT}";

static uint16_t scheme_port(const struct url *url)
{
    return url->is_tls ? 443 : 80;
}

static char *range_copy(UriTextRangeA range, struct arena *arena)
{
    return range.first ? arena_copy(arena, range.first, (size_t)(range.afterLast - range.first))
                       : NULL;
}

static bool port_read(struct url *url, const char *digits, struct error *error)
{
    unsigned long port = digits && *digits ? strtoul(digits, NULL, 10) : scheme_port(url);
    if (port < 1 || port > UINT16_MAX)
        return error_set(error, "the URL's port must be from 1 to 65535, or ${PORT}");
    url->port = (uint16_t)port;
    return true;
}

/* `authority` starts with "//". Errors never quote it, since it may hold a password. */
static bool authority_read(struct url *url, char *authority, struct arena *arena,
                           struct error *error)
{
    char *colon = strrchr(authority, ':');
    bool has_free_port = colon && (strcmp(colon, free_port) == 0 || strcmp(colon, ":$PORT") == 0);
    if (has_free_port)
        memcpy(colon, ":1", sizeof ":1");
    UriUriA uri;
    const char *position = NULL;
    if (uriParseSingleUriA(&uri, authority, &position) != URI_SUCCESS)
        return error_set(error, "the URL's host or port is not valid; write HOST, HOST:8080, "
                                "HOST:${PORT} or [::1]:8080");
    char *userinfo = range_copy(uri.userInfo, arena);
    const char *port = range_copy(uri.portText, arena);
    url->host = uri.hostData.ipFuture.first ? NULL : range_copy(uri.hostText, arena);
    uriFreeUriMembersA(&uri);
    if (!url->host || !*url->host)
        return error_set(error, "the URL has no host");
    if (userinfo && *userinfo) {
        if (strstr(userinfo, "%00"))
            return error_set(error, "the URL's user and password cannot hold %%00");
        uriUnescapeInPlaceA(userinfo);
        url->userinfo = strchr(userinfo, ':') ? userinfo : arena_format(arena, "%s:", userinfo);
    }
    return has_free_port || port_read(url, port, error);
}

static bool scheme_refuse(const char *string, struct error *error)
{
    int length = (int)strcspn(string, ":/?");
    if (strncmp(string + length, "://", 3) == 0)
        return error_set(error, "a URL starts with http:// or https://, not %.*s://", length,
                         string);
    if (strchr(string, '@') || !*string || strncasecmp(string, "http", 4) == 0)
        return error_set(error, "a URL starts with http:// or https://");
    return error_set(error, "the URL has no scheme; did you mean http://%s?", string);
}

/* The length of the ${...} or $${ at the start of `text`, or 0. One that is not closed counts too,
 * and is refused when the template is parsed. */
static size_t template_length(const char *text)
{
    if (strncmp(text, "$${", 3) == 0)
        return 3;
    if (strncmp(text, "${", 2) != 0)
        return 0;
    size_t length = strcspn(text, "}");
    return length + (text[length] != '\0');
}

static bool path_encode(const char **encoded, const char *path, bool keeps_templates,
                        struct arena *arena, struct error *error)
{
    for (const char *at = path; *at; at++)
        if (iscntrl((unsigned char)*at))
            return error_set(error, "a path cannot hold a line break or other control character");
    struct text text = {0};
    for (const unsigned char *at = (const unsigned char *)path; *at && *at != '#'; at++) {
        bool is_stray_percent = *at == '%' && !(isxdigit(at[1]) && isxdigit(at[2]));
        size_t kept = keeps_templates ? template_length((const char *)at) : 0;
        if (kept) {
            text_append(&text, at, kept);
            at += kept - 1;
        } else if (*at >= 0x80 || strchr(" \"<>\\^`{|}", *at) || is_stray_percent) {
            text_format(&text, "%%%02X", *at);
        } else {
            text_append(&text, at, 1);
        }
    }
    *encoded = arena_string(arena, text_string(&text));
    text_free(&text);
    return true;
}

static bool url_read(struct url *url, const char *string, bool keeps_templates, struct arena *arena,
                     struct error *error)
{
    struct url parsed = {.is_tls = strncasecmp(string, "https://", 8) == 0};
    if (!parsed.is_tls && strncasecmp(string, "http://", 7) != 0)
        return scheme_refuse(string, error);
    const char *authority = strchr(string, '/');
    size_t length = 2 + strcspn(authority + 2, "/?#");
    const char *rest = authority + length;
    if (!authority_read(&parsed, arena_copy(arena, authority, length), arena, error) ||
        !path_encode(&parsed.path, *rest == '/' ? rest : arena_format(arena, "/%s", rest),
                     keeps_templates, arena, error))
        return false;
    *url = parsed;
    return true;
}

bool url_parse(struct url *url, const char *string, struct arena *arena, struct error *error)
{
    return url_read(url, string, false, arena, error);
}

bool url_parse_template(struct url *url, const char *string, struct arena *arena,
                        struct error *error)
{
    return url_read(url, string, true, arena, error);
}

bool url_encode_path(const char **encoded, const char *path, struct arena *arena,
                     struct error *error)
{
    return path_encode(encoded, path, false, arena, error);
}

bool url_encode_template(const char **encoded, const char *path, struct arena *arena,
                         struct error *error)
{
    return path_encode(encoded, path, true, arena, error);
}

const char *url_address(const char *string, struct arena *arena)
{
    size_t length = strlen(string);
    if (length > 2 && string[0] == '[' && string[length - 1] == ']')
        string = arena_copy(arena, string + 1, length - 2);
    if (string[strspn(string, "0123456789abcdefABCDEF.:")])
        return NULL;
    const char *reference = arena_format(arena, strchr(string, ':') ? "//[%s]" : "//%s", string);
    UriUriA uri;
    if (uriParseSingleUriA(&uri, reference, NULL) != URI_SUCCESS)
        return NULL;
    bool is_address = uri.hostData.ip4 || uri.hostData.ip6;
    uriFreeUriMembersA(&uri);
    return is_address ? arena_string(arena, string) : NULL;
}

char *url_authority(const struct url *url, uint16_t port, struct arena *arena)
{
    char *host = arena_format(arena, strchr(url->host, ':') ? "[%s]" : "%s", url->host);
    if (port == scheme_port(url))
        return host;
    return port ? arena_format(arena, "%s:%u", host, port)
                : arena_format(arena, "%s%s", host, free_port);
}

char *url_public(const struct url *url, struct arena *arena)
{
    return arena_format(arena, "%s://%s%s", url->is_tls ? "https" : "http",
                        url_authority(url, url->port, arena), url->path);
}

bool url_has_origin_of(const struct url *url, const struct url *other)
{
    return url->is_tls == other->is_tls && url->port == other->port &&
           strcasecmp(url->host, other->host) == 0;
}

/* NULL if either is not valid. */
static char *reference_resolve(const char *base, const char *reference, struct arena *arena)
{
    UriUriA uris[3] = {0};
    int length = 0;
    char *resolved = NULL;
    if (uriParseSingleUriA(&uris[0], base, NULL) == URI_SUCCESS &&
        uriParseSingleUriA(&uris[1], reference, NULL) == URI_SUCCESS &&
        uriAddBaseUriA(&uris[2], &uris[1], &uris[0]) == URI_SUCCESS &&
        uriToStringCharsRequiredA(&uris[2], &length) == URI_SUCCESS) {
        resolved = arena_allocate(arena, (size_t)length + 1, 1);
        uriToStringA(resolved, &uris[2], length + 1, NULL);
    }
    for (size_t i = 0; i < COUNT_OF(uris); i++)
        uriFreeUriMembersA(&uris[i]);
    return resolved;
}

/* Queries stay out of the resolving, since servers put brackets in them, which a URI cannot have.
 */
bool url_resolve(struct url *url, const struct url *from, const char *location, struct arena *arena)
{
    struct error error;
    if (!url_encode_path(&location, location, arena, &error))
        return false;
    char *base = url_public(from, arena);
    if (!*location)
        return url_parse(url, base, arena, &error);
    base[strcspn(base, "?")] = '\0';
    size_t length = strcspn(location, "?");
    const char *resolved = reference_resolve(base, arena_copy(arena, location, length), arena);
    return resolved &&
           url_parse(url, arena_format(arena, "%s%s", resolved, location + length), arena, &error);
}

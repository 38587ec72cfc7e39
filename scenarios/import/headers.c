#include "scenarios/import/headers.h"

#include <openssl/evp.h>
#include <string.h>
#include <strings.h>

#include "scenarios/import/marked.h"
#include "scenarios/traffic/table.h"

struct pair *headers_find(const struct pairs *headers, const char *name)
{
    for (size_t i = 0; i < headers->count; i++)
        if (strcasecmp(headers->items[i].key, name) == 0)
            return &headers->items[i];
    return NULL;
}

bool headers_add_line(struct pairs *headers, const char *line, struct arena *arena)
{
    /* The name of one of HTTP/2's pseudo-headers starts with a colon. */
    const char *colon = *line ? strchr(line + 1, ':') : NULL;
    if (!colon)
        return false;
    size_t length = (size_t)(colon - line);
    while (length && line[length - 1] == ' ')
        length--;
    pairs_add(headers, arena, arena_copy(arena, line, length),
              colon + 1 + strspn(colon + 1, " \t"));
    return true;
}

void headers_add_default(struct pairs *headers, const char *name, const char *value,
                         struct arena *arena)
{
    if (!headers_find(headers, name))
        pairs_add(headers, arena, name, value);
}

void headers_add_basic(struct pairs *headers, const char *userinfo, struct arena *arena)
{
    size_t length = strlen(userinfo);
    unsigned char *encoded = arena_allocate(arena, length / 3 + 2, 4);
    EVP_EncodeBlock(encoded, (const unsigned char *)userinfo, (int)length);
    pairs_add(headers, arena, "Authorization", arena_format(arena, "Basic %s", encoded));
}

bool header_is_dropped(struct pair header, const char *origin)
{
    static const char *const names[] = {"Content-Length",
                                        "Transfer-Encoding",
                                        "Connection",
                                        "Keep-Alive",
                                        "Upgrade",
                                        "HTTP2-Settings",
                                        "Proxy-Connection",
                                        "TE",
                                        "Expect",
                                        "Authority",
                                        "Priority",
                                        "DNT",
                                        "Alt-Used",
                                        "Pragma",
                                        "Upgrade-Insecure-Requests"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(header.key, names[i]) == 0)
            return true;
    const char *authority = strstr(origin, "://");
    if (strcasecmp(header.key, "Host") == 0)
        return !header.value[strspn(header.value, " \t")] ||
               (authority && strcasecmp(header.value, authority + 3) == 0);
    return header.key[0] == ':' || strncasecmp(header.key, "Sec-", 4) == 0;
}

bool header_is_valid(struct pair header)
{
    for (const char *at = header.value; *at; at++)
        if (byte_breaks_header((unsigned char)*at))
            return false;
    return name_is_token(header.key) && marked_is_text(header.value);
}

void headers_join(struct pairs *headers, struct pair header, struct arena *arena)
{
    struct pair *earlier = headers_find(headers, header.key);
    if (!earlier)
        pairs_add(headers, arena, header.key, header.value);
    else
        earlier->value = arena_format(arena, "%s%s %s", earlier->value,
                                      strcasecmp(header.key, "Cookie") ? "," : ";", header.value);
}

#include "scenarios/import/address.h"

#include <ctype.h>
#include <string.h>
#include <uriparser/Uri.h>

#include "scenarios/import/marked.h"
#include "scenarios/url.h"

/* `rest` is all that follows the origin. */
static bool path_read(struct address *address, const char *rest, struct arena *arena)
{
    struct text path = {0};
    struct error error;
    bool is_valid = true;
    text_add(&path, *rest == '/' ? "" : "/");
    for (const char *at = arena_copy(arena, rest, strcspn(rest, "#")); is_valid && *at;) {
        size_t length = marked_plain_length(at);
        const char *encoded = "";
        is_valid = url_encode_path(&encoded, arena_copy(arena, at, length), arena, &error);
        text_add(&path, encoded);
        at += length;
        length = marked_template_length(at);
        is_valid &= length || !*at;
        text_append(&path, at, length);
        at += length;
    }
    address->path = arena_string(arena, text_string(&path));
    text_free(&path);
    return is_valid && marked_is_text(address->path);
}

static bool origin_read(struct address *address, const char *scheme, const char *host,
                        struct arena *arena)
{
    address->origin = arena_format(arena, "%s%s", scheme, host);
    /* A digit can stand for a variable in a name, an address and a port alike. */
    char *sample = arena_string(arena, host);
    size_t kept = 0;
    for (const char *at = host; *at; at++) {
        size_t length = marked_template_length(at);
        sample[kept++] = (char)(length ? '1' : tolower((unsigned char)*at));
        at += length ? length - 1 : 0;
    }
    sample[kept] = '\0';
    struct url url;
    struct error error;
    if (strchr(sample, '$') || !marked_is_text(address->origin) ||
        !url_parse(&url, arena_format(arena, "%s%s", *scheme ? scheme : "http://", sample), arena,
                   &error))
        return false;
    url.path = "";
    if (!strchr(host, *MARK_OPEN))
        address->origin = url_public(&url, arena);
    return true;
}

bool address_split(struct address *address, const char *url, struct arena *arena)
{
    *address = (struct address){.origin = ""};
    if (*url == '/')
        return path_read(address, url, arena);
    size_t length = strcspn(url, ":/?#");
    const char *scheme = "http://";
    if (strncmp(url + length, "://", 3) == 0) {
        scheme = arena_copy(arena, url, length + 3);
        url += length + 3;
    } else if (marked_template_length(url) == strcspn(url, "/?#")) {
        scheme = "";
    }
    length = strcspn(url, "/?#");
    char *host = arena_copy(arena, url, length);
    char *sign = strrchr(host, '@');
    if (sign) {
        *sign = '\0';
        uriUnescapeInPlaceA(host);
        address->userinfo = host;
        host = sign + 1;
    }
    return origin_read(address, scheme, host, arena) && path_read(address, url + length, arena);
}

#include "driver/journey/hops.h"

#include <strings.h>

#include "driver/journey/visit.h"

static void headers_derive(struct request *derived, const struct request *step, enum hop hop,
                           struct arena *arena)
{
    size_t room = step->headers.count + 1;
    derived->headers = (struct pairs){arena_allocate(arena, room, sizeof(struct pair)), 0};
    derived->header_templates =
        (const struct template **)arena_allocate(arena, room, sizeof(struct template *));
    for (size_t i = 0; i < step->headers.count; i++) {
        if (hop == HOP_GET && strncasecmp(step->headers.items[i].key, "Content-", 8) == 0)
            continue;
        derived->header_templates[derived->headers.count] =
            step->header_templates ? step->header_templates[i] : NULL;
        derived->headers.items[derived->headers.count++] = step->headers.items[i];
    }
}

/* A request has one Cookie header, so the jar's cookies join its own. */
static void cookies_add(struct request *derived, size_t variable, struct arena *arena)
{
    struct pairs *headers = &derived->headers;
    size_t at = 0;
    while (at < headers->count && strcasecmp(headers->items[at].key, "Cookie") != 0)
        at++;
    if (at == headers->count)
        headers->items[headers->count++] = (struct pair){"Cookie", ""};
    const char *own = headers->items[at].value;
    derived->header_templates[at] = template_with_variable(derived->header_templates[at], own,
                                                           *own ? "; " : "", variable, arena);
}

struct request hop_derive(const struct request *step, enum hop hop, bool has_cookies,
                          size_t variable_count, struct arena *arena)
{
    struct request derived = *step;
    headers_derive(&derived, step, hop, arena);
    if (has_cookies)
        cookies_add(&derived, variable_count + VISIT_COOKIES, arena);
    if (hop != HOP_FIRST) {
        derived.path = "";
        derived.path_template =
            template_with_variable(NULL, "", "", variable_count + VISIT_LOCATION, arena);
    }
    if (hop == HOP_GET) {
        derived.method = "GET";
        derived.body = NULL;
        derived.body_length = 0;
        derived.body_template = NULL;
    }
    return derived;
}

bool hop_is_asked(const struct reply *reply)
{
    unsigned status = reply->status;
    return ((status >= 301 && status <= 303) || status == 307 || status == 308) &&
           reply_field(reply, "location");
}

/* As browsers do (the Fetch standard, 4.4). */
enum hop hop_after(const struct request *step, enum hop last, const struct reply *reply)
{
    bool becomes_get = reply->status == 303
                           ? strcmp(step->method, "HEAD") != 0
                           : reply->status < 303 && strcmp(step->method, "POST") == 0;
    return last == HOP_GET || becomes_get ? HOP_GET : HOP_SAME;
}

/* A server takes its own name from the Host header. */
static bool step_names_origin(const struct request *step, const struct url *from,
                              const struct url *to, struct arena *arena)
{
    for (size_t i = 0; i < step->headers.count; i++) {
        struct url named;
        struct error error;
        if (strcasecmp(step->headers.items[i].key, "Host") == 0)
            return url_parse(&named,
                             arena_format(arena, "%s://%s/", from->is_tls ? "https" : "http",
                                          step->headers.items[i].value),
                             arena, &error) &&
                   url_has_origin_of(to, &named);
    }
    return false;
}

const char *hop_locate(const struct request *step, const struct url *from,
                       const struct reply *reply, struct arena *arena, struct error *why)
{
    const char *location = reply_field(reply, "location");
    struct url to;
    if (strlen(location) > CAPTURED_MAX_BYTES || !url_resolve(&to, from, location, arena))
        error_set(why, "a %u redirect leads to no valid http or https URL", reply->status);
    else if (!url_has_origin_of(&to, from) && !step_names_origin(step, from, &to, arena))
        error_set(why, "a %u redirect leads to another origin, and is not followed", reply->status);
    else
        return to.path;
    return NULL;
}

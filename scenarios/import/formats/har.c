/* HTTP Archives, as browsers save them. Entries are parsed one at a time, which gives each its line
 * and keeps the replies' contents out of memory. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "scenarios/import/address.h"
#include "scenarios/import/format.h"
#include "scenarios/import/headers.h"

struct cursor {
    const char *at, *end;
    unsigned line;
};

static void cursor_advance(struct cursor *cursor, size_t length)
{
    for (; length; length--)
        cursor->line += *cursor->at++ == '\n';
}

/* Passes white space, and `sign` if that comes next. */
static bool sign_take(struct cursor *cursor, char sign)
{
    cursor_advance(cursor, strspn(cursor->at, " \t\n"));
    bool is_next = *cursor->at && *cursor->at == sign;
    cursor_advance(cursor, is_next);
    return is_next;
}

/* NULL if it is not valid; the cursor is then at the fault. */
static json_t *value_take(struct cursor *cursor)
{
    json_error_t error;
    json_t *value = json_loadb(cursor->at, (size_t)(cursor->end - cursor->at),
                               JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL |
                                   JSON_DECODE_INT_AS_REAL,
                               &error);
    cursor_advance(cursor, (size_t)error.position);
    return value;
}

/* From the start of an object to the value of its member `name`. */
static bool member_enter(struct cursor *cursor, const char *name)
{
    for (char sign = '{'; sign_take(cursor, sign); sign = ',') {
        json_t *key = value_take(cursor);
        bool is_member = json_is_string(key) && sign_take(cursor, ':');
        bool is_found = is_member && strcmp(json_string_value(key), name) == 0;
        json_decref(key);
        if (is_found)
            return true;
        json_t *value = is_member ? value_take(cursor) : NULL;
        if (!value)
            return false;
        json_decref(value);
    }
    return false;
}

static bool har_recognizes(const char *text)
{
    struct cursor cursor = {.at = text, .end = text + strlen(text)};
    return member_enter(&cursor, "log");
}

static const char *member_text(const json_t *object, const char *name, struct arena *arena)
{
    return marked_from_json(json_object_get(object, name), arena);
}

/* `words` has a space before and after each. */
static bool word_is_among(const char *word, const char *words, struct arena *arena)
{
    return strcasestr(words, arena_format(arena, " %s ", word));
}

/* Browsers differ in what they record, and a reply from the cache has no type. */
static bool entry_is_asset(const json_t *entry, const char *url, const char *type,
                           struct arena *arena)
{
    static const char *const types[] = {"image/",   "font",       "audio/", "video/",
                                        "text/css", "javascript", "wasm"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcasestr(type, types[i]))
            return true;
    const char *dot = strrchr(arena_copy(arena, url, strcspn(url, "?#")), '.');
    return word_is_among(member_text(entry, "_resourceType", arena),
                         " image font stylesheet script media manifest texttrack ", arena) ||
           (dot && word_is_among(dot + 1,
                                 " css js mjs map png jpg jpeg gif svg ico webp avif woff woff2 "
                                 "ttf otf eot mp3 mp4 webm webmanifest ",
                                 arena));
}

/* The last two labels of a name, or the whole of an address. */
static const char *site_of(const char *url, struct arena *arena)
{
    struct address address;
    const char *host = address_split(&address, url, arena) ? strstr(address.origin, "://") : NULL;
    if (!host || host[3] == '[')
        return NULL;
    host = arena_copy(arena, host + 3, strcspn(host + 3, ":"));
    if (isdigit((unsigned char)host[strlen(host) - 1]))
        return host;
    while (strchr(host, '.') != strrchr(host, '.'))
        host = strchr(host, '.') + 1;
    return host;
}

/* NULL if none was recorded. */
static const char *body_read(const json_t *posted, struct arena *arena)
{
    const char *body = member_text(posted, "text", arena);
    if (*body || !strstr(member_text(posted, "mimeType", arena), FORM_TYPE))
        return *body ? body : NULL;
    struct text form = {0};
    const json_t *fields = json_object_get(posted, "params");
    for (size_t i = 0; i < json_array_size(fields); i++)
        text_format(
            &form, "%s%s=%s", i ? "&" : "",
            marked_form_encode(member_text(json_array_get(fields, i), "name", arena), arena),
            marked_form_encode(member_text(json_array_get(fields, i), "value", arena), arena));
    body = arena_string(arena, form.bytes);
    text_free(&form);
    return body;
}

static void entry_read(const json_t *entry, struct position position, struct draft *draft,
                       struct arena *arena)
{
    const json_t *sent = json_object_get(entry, "request");
    const json_t *reply = json_object_get(entry, "response");
    const json_t *headers = json_object_get(sent, "headers");
    const json_t *posted = json_object_get(sent, "postData");
    const char *url = member_text(sent, "url", arena);
    const char *type = member_text(json_object_get(reply, "content"), "mimeType", arena);
    struct draft_request request = {.position = position,
                                    .method = member_text(sent, "method", arena),
                                    .body = body_read(posted, arena)};
    for (size_t i = 0; i < json_array_size(headers); i++)
        pairs_add(&request.headers, arena, member_text(json_array_get(headers, i), "name", arena),
                  member_text(json_array_get(headers, i), "value", arena));
    if (request.body && *member_text(posted, "mimeType", arena))
        headers_add_default(&request.headers, "Content-Type",
                            member_text(posted, "mimeType", arena), arena);

    const json_t *status = json_object_get(reply, "status");
    double code = json_number_value(status);
    const struct pair *referer = headers_find(&request.headers, "Referer");
    bool is_page = strstr(type, "html") || (code >= 300 && code < 400);
    if (!draft->site)
        draft->site = site_of(referer && !is_page ? referer->value : url, &draft->arena);

    if (strcasecmp(request.method, "GET") == 0 && entry_is_asset(entry, url, type, arena))
        draft_leave_out(draft, &request, "a static asset");
    else if (!request.body && (json_array_size(json_object_get(posted, "params")) ||
                               json_number_value(json_object_get(sent, "bodySize")) > 0))
        draft_leave_out(draft, &request, "its body was not recorded");
    else if (!status ||
             draft_use_status(draft, &request, code > 0 && code < 1000 ? (unsigned)code : 0))
        draft_add(draft, &request, url);
}

/* False where the text stops being an array of JSON values. */
static bool entries_read(struct cursor *cursor, struct draft *draft)
{
    if (!sign_take(cursor, '['))
        return false;
    for (unsigned count = 0; !sign_take(cursor, ']'); count++) {
        if (count && !sign_take(cursor, ','))
            return false;
        cursor_advance(cursor, strspn(cursor->at, " \t\n"));
        struct position position = {.line = cursor->line, .entry = count + 1};
        json_t *entry = value_take(cursor);
        if (!entry)
            return false;
        struct arena scratch = {0};
        entry_read(entry, position, draft, &scratch);
        arena_free(&scratch);
        json_decref(entry);
    }
    return true;
}

static void har_read(struct source *source, struct draft *draft)
{
    const char *text = text_string(&source->text);
    struct cursor cursor = {.at = text, .end = text + source->text.length, .line = 1};
    draft->is_one_user = true;
    if (!member_enter(&cursor, "log") || !member_enter(&cursor, "entries") ||
        !entries_read(&cursor, draft))
        notes_add(&draft->notes, (struct position){.line = cursor.line},
                  "left out: all from here on, where the file %s",
                  *cursor.at ? "is not valid HAR" : "is cut short");
}

const struct format har_format = {"a HAR file", har_recognizes, har_read, false};

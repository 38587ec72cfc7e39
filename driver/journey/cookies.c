#include "driver/journey/cookies.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "protocols/fields.h"
#include "scenarios/base/memory.h"
#include "scenarios/traffic/template.h"

enum {
    COOKIE_MAX_BYTES = 4096
};

/* What a Set-Cookie says. */
struct setting {
    struct span name, value, path;
    bool has_max_age, is_expired;
};

static size_t cookie_bytes(struct cookie cookie)
{
    return (size_t)(cookie.path - cookie.name) + strlen(cookie.path) + 1;
}

struct cookie jar_next(const struct jar *jar, struct cookie cookie)
{
    size_t at = cookie.name ? (size_t)(cookie.name - jar->records.bytes) + cookie_bytes(cookie) : 0;
    if (at >= jar->records.length)
        return (struct cookie){0};
    cookie.name = jar->records.bytes + at;
    cookie.value = cookie.name + strlen(cookie.name) + 1;
    cookie.path = cookie.value + strlen(cookie.value) + 1;
    return cookie;
}

#define EACH_COOKIE(cookie, jar)                                                                   \
    struct cookie cookie = {0};                                                                    \
    ((cookie) = jar_next(jar, cookie)).name;

/* Takes NAME=VALUE and its semicolon off the text. The value's bytes are NULL if it has no "=". */
static void pair_take(const char **text, struct span *name, struct span *value)
{
    const uint8_t *start = (const uint8_t *)*text;
    size_t length = strcspn(*text, ";"), name_length = strcspn(*text, ";=");
    *name = span_trim((struct span){start, name_length});
    *value = name_length < length
                 ? span_trim((struct span){start + name_length + 1, length - name_length - 1})
                 : (struct span){0};
    *text += length + ((*text)[length] == ';');
}

static bool span_equals(struct span span, const char *text)
{
    return strlen(text) == span.length && memcmp(span.bytes, text, span.length) == 0;
}

static bool date_is_past(const char *date)
{
    static const char *const formats[] = {"%a, %d %b %Y %T", "%a, %d-%b-%y %T", "%a, %d-%b-%Y %T"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct tm parts = {0};
        if (strptime(date, formats[i], &parts))
            return timegm(&parts) <= time(NULL);
    }
    return false;
}

static void attribute_take(struct setting *setting, struct span name, const char *value,
                           size_t length)
{
    if (span_is(name, "path") && *value == '/') {
        setting->path = (struct span){(const uint8_t *)value, length};
    } else if (span_is(name, "expires") && !setting->has_max_age) {
        setting->is_expired = date_is_past(value);
    } else if (span_is(name, "max-age")) {
        char *end = NULL;
        bool is_over = strtol(value, &end, 10) <= 0;
        setting->has_max_age |= end == value + length;
        setting->is_expired = end == value + length ? is_over : setting->is_expired;
    }
}

/* False for one to ignore. */
static bool setting_parse(struct setting *setting, const char *text, const char *target)
{
    for (const char *at = text; *at; at++)
        if (byte_breaks_header((uint8_t)*at))
            return false;
    const char *slash = memrchr(target, '/', strcspn(target, "?"));
    setting->path = slash > target
                        ? (struct span){(const uint8_t *)target, (size_t)(slash - target)}
                        : (struct span){(const uint8_t *)"/", 1};
    pair_take(&text, &setting->name, &setting->value);
    for (struct span name, value; *text;) {
        pair_take(&text, &name, &value);
        if (value.length > 0)
            attribute_take(setting, name, (const char *)value.bytes, value.length);
    }
    return setting->name.length > 0 && setting->value.bytes &&
           setting->name.length + setting->value.length <= COOKIE_MAX_BYTES;
}

static void jar_remove(struct jar *jar, const struct setting *setting)
{
    struct text *records = &jar->records;
    for (EACH_COOKIE(cookie, jar)) {
        if (!span_equals(setting->name, cookie.name) || !span_equals(setting->path, cookie.path))
            continue;
        size_t at = (size_t)(cookie.name - records->bytes), bytes = cookie_bytes(cookie);
        memmove(records->bytes + at, cookie.name + bytes, records->length - at - bytes);
        text_cut(records, records->length - bytes);
        return;
    }
}

bool jar_take(struct jar *jar, const char *set_cookie, const char *target)
{
    struct setting setting = {0};
    if (!setting_parse(&setting, set_cookie, target))
        return true;
    jar_remove(jar, &setting);
    const struct span parts[] = {setting.name, setting.value, setting.path};
    size_t bytes = parts[0].length + parts[1].length + parts[2].length + COUNT_OF(parts);
    size_t length = jar->records.length, at = 0;
    if (setting.is_expired || length + bytes > (size_t)JAR_MAX_KIB * 1024)
        return setting.is_expired;
    for (EACH_COOKIE(cookie, jar))
        at += strlen(cookie.path) >= setting.path.length ? cookie_bytes(cookie) : 0;
    char *out = text_extend(&jar->records, bytes) - length + at;
    memmove(out + bytes, out, length - at);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        out = mempcpy(out, parts[i].bytes, parts[i].length);
        *out++ = '\0';
    }
    return true;
}

static bool path_covers(const char *path, const char *target)
{
    size_t length = strlen(path);
    return strncmp(path, target, length) == 0 &&
           (path[length - 1] == '/' || strchr("/?", target[length]));
}

static bool header_names(const char *header, const char *wanted)
{
    for (struct span name, value; header && *header;) {
        pair_take(&header, &name, &value);
        if (span_equals(name, wanted))
            return true;
    }
    return false;
}

void jar_write(const struct jar *jar, const char *target, const char *own, struct text *out)
{
    const char *joint = "";
    for (EACH_COOKIE(cookie, jar)) {
        if (!path_covers(cookie.path, target) || header_names(own, cookie.name))
            continue;
        text_add(out, joint);
        text_add(out, cookie.name);
        text_add(out, "=");
        text_add(out, cookie.value);
        joint = "; ";
    }
}

const char *jar_find(const struct jar *jar, const char *name)
{
    for (EACH_COOKIE(cookie, jar))
        if (strcmp(cookie.name, name) == 0)
            return cookie.value;
    return NULL;
}

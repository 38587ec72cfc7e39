#include "scenarios/import/import.h"

#include <string.h>

#include "scenarios/base/units.h"
#include "scenarios/import/finish.h"
#include "scenarios/import/format.h"
#include "scenarios/import/writer.h"
#include "scenarios/url.h"

/* The stricter ones come first, since a siege file may hold almost any line. */
static const struct format *format_recognize(const char *text)
{
    static const struct format *const formats[] = {&har_format,        &vegeta_json_format,
                                                   &access_log_format, &curl_format,
                                                   &vegeta_format,     &siege_format};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->recognizes(text))
            return formats[i];
    return NULL;
}

static const struct format *format_find(struct source *source, struct problems *problems)
{
    const struct format *format = format_recognize(text_string(&source->text));
    if (format && format->is_streamed)
        return format;
    if (!source_load(source, problems))
        return NULL;
    const char *text = text_string(&source->text);
    format = format_recognize(text);
    if (!format)
        problems_add(problems, (struct place){.source = source->path},
                     "%s; expected curl commands, a HAR file, an access log in the common or "
                     "combined format, or vegeta or siege targets",
                     text[strspn(text, " \t\n")] ? "the format is not known" : "it is empty");
    return format;
}

static bool origin_read(const char **origin, const char *string, struct arena *arena,
                        struct problems *problems)
{
    struct url url;
    struct error error;
    if (!url_parse(&url, string, arena, &error)) {
        problems_add(problems, (struct place){0}, "%s", error.message);
        return false;
    }
    if (url.userinfo || !url.port || strcmp(url.path, "/") != 0) {
        problems_add(problems, (struct place){0},
                     "the URL gives only a scheme, host and port, as in http://127.0.0.1:8080");
        return false;
    }
    url.path = "";
    *origin = url_public(&url, arena);
    return true;
}

/* NULL with a problem. */
static const struct format *draft_read(struct draft *draft, struct problems *problems)
{
    struct source source;
    const struct format *format = NULL;
    if (source_open(&source, draft->path, problems))
        format = format_find(&source, problems);
    if (format)
        format->read(&source, draft);
    return source_close(&source, problems) ? format : NULL;
}

bool import_file(const char *path, const char *url, struct text *scenario, struct text *messages)
{
    struct draft draft = {.path = strcmp(path, "-") == 0 ? "/dev/stdin" : path};
    struct problems problems = {.lines = messages};
    const char *origin = NULL;
    const struct format *format = NULL;
    if (!url || origin_read(&origin, url, &draft.arena, &problems))
        format = draft_read(&draft, &problems);
    if (format) {
        draft_finish(&draft, origin);
        if (draft.count) {
            draft_write(&draft, scenario);
            notes_add(&draft.notes, (struct position){0}, "read as %s, and made %s request%s",
                      format->name, units_count(draft.count).text, draft.count == 1 ? "" : "s");
        } else {
            notes_add(&draft.notes, (struct position){0},
                      "read as %s, but nothing in it can be imported", format->name);
        }
        notes_write(&draft.notes, draft.path, messages);
    }
    bool is_made = format && draft.count;
    draft_free(&draft);
    return is_made;
}

/* Access logs that have "METHOD PATH HTTP/1.1" STATUS somewhere in each line, as the common and
 * combined formats of nginx and Apache do. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios/import/format.h"
#include "scenarios/import/formats/mix.h"

enum {
    LOGGED_PATH_MAX = 4096
};

struct logged {
    const char *method, *path, *path_end;
    unsigned status;
};

static bool line_parse(const char *line, struct logged *logged)
{
    const char *version = strstr(line, " HTTP/");
    if (!version)
        return false;
    const char *status = version + 6 + strspn(version + 6, "0123456789.");
    if (strncmp(status, "\" ", 2) != 0 || strspn(status + 2, "0123456789") != 3)
        return false;
    const char *space = memrchr(line, ' ', (size_t)(version - line));
    const char *quote = space ? memrchr(line, '"', (size_t)(space - line)) : NULL;
    if (!quote || quote + 1 + strspn(quote + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != space)
        return false;
    *logged =
        (struct logged){quote + 1, space + 1, version, (unsigned)strtoul(status + 2, NULL, 10)};
    return true;
}

static bool line_is_logged(const char *line)
{
    struct logged logged;
    return line_parse(line, &logged);
}

static bool access_log_recognizes(const char *text)
{
    return text_has_line(text, line_is_logged);
}

/* Servers write an unusual byte as \xHH, and Apache writes \" and \\ too. A whole URL, as a proxy
 * is sent, gives its path: a stranger's request must not choose the target. */
static void path_write(struct text *path, const struct logged *logged)
{
    const char *at = logged->path;
    size_t scheme = strcspn(at, ":/ ");
    if (strncmp(at + scheme, "://", 3) == 0)
        at += scheme + 3 + strcspn(at + scheme + 3, "/? ");
    text_cut(path, 0);
    text_add(path, *at == '/' || at == logged->path ? "" : "/");
    for (; at < logged->path_end; at++) {
        if (at[0] == '\\' && at[1] == 'x' && isxdigit((unsigned char)at[2]) &&
            isxdigit((unsigned char)at[3])) {
            text_add(path, "%");
            at++;
        } else if ((unsigned char)*at >= 0x80) {
            text_format(path, "%%%02X", (unsigned char)*at);
        } else {
            at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
            text_append(path, at, 1);
        }
    }
}

/* NULL for a method that changes something. */
static const char *method_that_reads(const struct logged *logged)
{
    static const char *const methods[] = {"GET", "HEAD", "OPTIONS"};
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (logged->method + strlen(methods[i]) + 1 == logged->path &&
            strncmp(logged->method, methods[i], strlen(methods[i])) == 0)
            return methods[i];
    return NULL;
}

static void access_log_read(struct source *source, struct draft *draft)
{
    struct mix mix = {0};
    struct text path = {0};
    for (const char *line; (line = source_take_line(source));) {
        struct draft_request request = {.position.line = source->line};
        struct logged logged;
        if (!line_parse(line, &logged)) {
            if (*line)
                draft_leave_out(draft, &request, "no request and status can be read in it");
            continue;
        }
        path_write(&path, &logged);
        request.path = text_string(&path);
        request.method = method_that_reads(&logged);
        if (!request.method)
            draft_leave_out(draft, &request,
                            "a request that writes, such as POST, since a log has no bodies");
        else if (*request.path != '/' || path.length > LOGGED_PATH_MAX)
            draft_leave_out(draft, &request, "no path, or one of over 4 KiB");
        else if (draft_use_status(draft, &request, logged.status))
            mix_add(&mix, &request);
    }
    mix_finish(&mix, draft);
    text_free(&path);
}

const struct format access_log_format = {"an access log", access_log_recognizes, access_log_read,
                                         true};

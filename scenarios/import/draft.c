#include "scenarios/import/draft.h"

#include <ctype.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scenarios/base/path.h"
#include "scenarios/import/address.h"
#include "scenarios/import/headers.h"

enum {
    DISTINCT_MAX = 20000,
    DRAFT_MAX_MIB = 32,
    REQUEST_MAX_MIB = 1,
    BODY_FILE_MAX_MIB = 256
};

void statuses_add(struct statuses *statuses, unsigned status)
{
    size_t at = 0;
    while (at < statuses->count && statuses->items[at] < status)
        at++;
    if (statuses->count == STATUSES_MAX || (at < statuses->count && statuses->items[at] == status))
        return;
    memmove(&statuses->items[at + 1], &statuses->items[at],
            (statuses->count++ - at) * sizeof *statuses->items);
    statuses->items[at] = (uint16_t)status;
}

size_t request_size(const struct draft_request *request)
{
    size_t bytes = strlen(request->method) + strlen(request->origin) + strlen(request->path);
    bytes += request->body ? strlen(request->body) : 0;
    bytes += request->body_file ? strlen(request->body_file) : 0;
    for (size_t i = 0; i < request->headers.count; i++)
        bytes += strlen(request->headers.items[i].key) + strlen(request->headers.items[i].value);
    return bytes;
}

static int optional_compare(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : !b - !a;
}

static int request_compare(const void *left, const void *right)
{
    const struct draft_request *a = left, *b = right;
    const char *parts[][2] = {{a->path, b->path},
                              {a->method, b->method},
                              {a->origin, b->origin},
                              {a->body, b->body},
                              {a->body_file, b->body_file}};
    int order = a->follows_redirects - b->follows_redirects;
    order = order ? order : (int)a->headers.count - (int)b->headers.count;
    for (size_t i = 0; !order && i < COUNT_OF(parts); i++)
        order = optional_compare(parts[i][0], parts[i][1]);
    for (size_t i = 0; !order && i < a->headers.count; i++) {
        order = strcasecmp(a->headers.items[i].key, b->headers.items[i].key);
        order = order ? order : strcmp(a->headers.items[i].value, b->headers.items[i].value);
    }
    return order;
}

/* False if the draft has no request like it. */
static bool request_merge(struct draft *draft, const struct draft_request *request)
{
    struct draft_request **like = tfind(request, &draft->index, request_compare);
    if (!like)
        return false;
    (*like)->weight += request->weight;
    for (size_t i = 0; i < request->statuses.count; i++)
        statuses_add(&(*like)->statuses, request->statuses.items[i]);
    return true;
}

static void request_list(struct draft *draft, struct draft_request *request)
{
    if (!tsearch(request, &draft->index, request_compare))
        memory_exhausted();
    draft->requests[draft->count++] = request;
}

static struct draft_request *request_copy(const struct draft_request *request, struct arena *arena)
{
    struct draft_request *copy = arena_allocate(arena, 1, sizeof *copy);
    *copy = *request;
    const char **texts[] = {&copy->method, &copy->origin, &copy->path, &copy->body,
                            &copy->body_file};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = arena_string(arena, *texts[i]);
    copy->headers = (struct pairs){0};
    for (size_t i = 0; i < request->headers.count; i++)
        pairs_add(&copy->headers, arena, request->headers.items[i].key,
                  request->headers.items[i].value);
    return copy;
}

bool draft_leave_out(struct draft *draft, const struct draft_request *request, const char *why)
{
    struct error cause;
    error_set(&cause, "left out: %s", why);
    notes_add_many(&draft->notes, request->position, request->weight ? request->weight : 1,
                   cause.message);
    return false;
}

/* Why the request cannot be sent, or NULL once it is complete. */
static const char *request_complete(struct draft_request *request, const char *url,
                                    struct arena *arena)
{
    char *method = arena_string(arena, request->method);
    for (char *at = method; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    request->method = method;
    if (!name_is_token(method) || strcmp(method, "CONNECT") == 0)
        return "a method that abload cannot send";
    struct address address;
    if (!address_split(&address, url, arena))
        return "not a valid http or https URL";
    request->origin = address.origin;
    request->path = address.path;
    if (request->headers.count >= DRAFT_HEADERS_MAX)
        return "a request with too many headers";
    if (address.userinfo && !headers_find(&request->headers, "Authorization")) {
        request->headers = request_copy(request, arena)->headers;
        headers_add_basic(&request->headers, address.userinfo, arena);
    }
    if (request_size(request) > (size_t)REQUEST_MAX_MIB << 20)
        return "a request of over 1 MiB; give its body as a body_file";
    if (request->body && !marked_is_text(request->body))
        return "a body that is not plain text; give it as a body_file";
    return NULL;
}

void draft_add(struct draft *draft, const struct draft_request *request, const char *url)
{
    struct arena scratch = {0};
    struct draft_request complete = *request;
    complete.weight += !complete.weight;
    const char *fault = request_complete(&complete, url, &scratch);
    if (!fault && !request_merge(draft, &complete)) {
        if (!draft->requests)
            draft->requests = arena_allocate(&draft->arena, DISTINCT_MAX, sizeof *draft->requests);
        if (draft->count < DISTINCT_MAX && draft->bytes < (size_t)DRAFT_MAX_MIB << 20) {
            draft->bytes += request_size(&complete);
            request_list(draft, request_copy(&complete, &draft->arena));
        } else {
            fault = "no room in one scenario";
        }
    }
    if (fault)
        draft_leave_out(draft, &complete, fault);
    arena_free(&scratch);
}

static void index_clear(struct draft *draft)
{
    for (size_t i = 0; i < draft->count; i++)
        tdelete(draft->requests[i], &draft->index, request_compare);
}

void draft_revise(struct draft *draft,
                  bool (*keeps)(struct draft *draft, struct draft_request *request, void *context),
                  void *context)
{
    size_t count = draft->count;
    index_clear(draft);
    draft->count = 0;
    for (size_t i = 0; i < count; i++) {
        struct draft_request *request = draft->requests[i];
        if (keeps(draft, request, context) && !request_merge(draft, request))
            request_list(draft, request);
    }
}

/* The path is made absolute, since nobody knows where the scenario will be saved. */
bool draft_use_body_file(struct draft *draft, struct draft_request *request, const char *path,
                         struct arena *arena)
{
    int folder_length = (int)(path_base_name(draft->path) - draft->path);
    const char *beside = arena_format(arena, "%.*s%s", folder_length, draft->path, path);
    char found[PATH_MAX];
    struct stat status;
    if ((!realpath(path, found) && (*path == '/' || !realpath(beside, found))) ||
        stat(found, &status) != 0 || !S_ISREG(status.st_mode) || access(found, R_OK) != 0 ||
        !marked_is_text(found) || strchr(found, *MARK_OPEN))
        return draft_leave_out(
            draft, request,
            arena_format(arena, "its body file %.200s cannot be read", marked_render(path, arena)));
    if (status.st_size > (off_t)BODY_FILE_MAX_MIB << 20)
        return draft_leave_out(draft, request, "a body file of over 256 MiB");
    request->body_file = arena_string(arena, found);
    return true;
}

bool draft_use_status(struct draft *draft, struct draft_request *request, unsigned status)
{
    if (status < 200 || status >= 400)
        return draft_leave_out(draft, request,
                               status >= 400 ? "it was answered with an error (4xx or 5xx)"
                                             : "it got no reply, or changed to another protocol");
    statuses_add(&request->statuses, status);
    return true;
}

void draft_free(struct draft *draft)
{
    index_clear(draft);
    arena_free(&draft->notes.arena);
    arena_free(&draft->arena);
}

#include "scenarios/import/finish.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "scenarios/base/arithmetic.h"
#include "scenarios/import/headers.h"
#include "scenarios/import/vault.h"
#include "scenarios/scenario.h"

#define PLACEHOLDER_ORIGIN "http://127.0.0.1:8080"

/* With YAML's escapes and keys, these keep a scenario within its 16 MiB and 200,000 values. */
enum {
    TEXT_MAX_MIB = 3,
    HEADERS_IN_ALL_MAX = 50000,
    DROPPED_NAMES_MAX = 30
};

struct finishing {
    const char *origin;
    struct vault vault;
    struct pairs dropped; /* headers, by name */
    struct position first_dropped;
    uint64_t least_weight; /* that still has a place */
    size_t places_at_least_weight;
    size_t bytes, header_count;
};

static int origin_compare(const void *left, const void *right)
{
    const struct draft_request *const *a = left, *const *b = right;
    return strcmp((*a)->origin, (*b)->origin);
}

static int weight_compare(const void *left, const void *right)
{
    const struct draft_request *const *a = left, *const *b = right;
    return (*a)->weight > (*b)->weight ? -1 : (*a)->weight < (*b)->weight;
}

static struct draft_request **requests_sort(struct draft *draft,
                                            int (*compare)(const void *, const void *))
{
    struct draft_request **sorted = arena_allocate(&draft->arena, draft->count, sizeof *sorted);
    memcpy(sorted, draft->requests, draft->count * sizeof *sorted);
    qsort(sorted, draft->count, sizeof *sorted, compare);
    return sorted;
}

static bool origin_is_of_site(const char *origin, const char *site)
{
    const char *found = site ? strstr(origin, site) : NULL;
    return found && found > origin && strchr("./", found[-1]) && strchr(":", found[strlen(site)]);
}

/* The one that was asked for, or else the busiest of the recorded site or of all. Of two equally
 * busy ones, the first in the file. */
static const char *origin_choose(struct draft *draft, const char *asked)
{
    struct draft_request **sorted = requests_sort(draft, origin_compare);
    const char *best = "";
    uint64_t best_score = 0, best_start = 0;
    for (size_t i = 0; i < draft->count;) {
        const char *origin = sorted[i]->origin;
        uint64_t score = origin_is_of_site(origin, draft->site) ? UINT32_MAX : 0, start = NEVER;
        for (; i < draft->count && strcmp(sorted[i]->origin, origin) == 0; i++) {
            score += sorted[i]->weight;
            start = least(start, (uint64_t)sorted[i]->position.line + sorted[i]->position.entry);
        }
        if (asked && strcmp(origin, asked) == 0)
            return origin;
        if (*origin && (score > best_score || (score == best_score && start < best_start))) {
            best = origin;
            best_score = score;
            best_start = start;
        }
    }
    return best;
}

static void headers_clean(struct draft *draft, struct draft_request *request,
                          struct finishing *finishing)
{
    struct pairs kept = {0};
    for (size_t i = 0; i < request->headers.count; i++) {
        struct pair header = request->headers.items[i];
        if (header_is_dropped(header, request->origin)) {
            if (!finishing->dropped.count)
                finishing->first_dropped = request->position;
            if (finishing->dropped.count < DROPPED_NAMES_MAX)
                headers_add_default(&finishing->dropped,
                                    header.key[0] == ':'                      ? "pseudo-headers"
                                    : strncasecmp(header.key, "Sec-", 4) == 0 ? "Sec-*"
                                                                              : header.key,
                                    "", &draft->arena);
        } else if (header_is_valid(header)) {
            headers_join(&kept, header, &draft->arena);
        } else {
            notes_add(&draft->notes, request->position, "dropped a header that is not valid");
        }
    }
    request->headers = kept;
}

static bool request_clean(struct draft *draft, struct draft_request *request, void *context)
{
    struct finishing *finishing = context;
    if (*request->origin && strcmp(request->origin, finishing->origin) != 0)
        return draft_leave_out(draft, request,
                               arena_format(&draft->arena, "another host, %s",
                                            marked_render(request->origin, &draft->arena)));
    headers_clean(draft, request, finishing);
    request->origin = finishing->origin;
    vault_reserve(&finishing->vault, request);
    return true;
}

static bool request_is_text(const struct draft_request *request)
{
    for (size_t i = 0; i < request->headers.count; i++)
        if (!marked_is_text(request->headers.items[i].value))
            return false;
    return *request->path == '/' && marked_is_text(request->path) &&
           (!request->body || marked_is_text(request->body));
}

static bool request_hide(struct draft *draft, struct draft_request *request, void *context)
{
    vault_take(&((struct finishing *)context)->vault, request);
    return request_is_text(request) ||
           draft_leave_out(draft, request, "a secret that no variable can replace");
}

static bool request_fit(struct draft *draft, struct draft_request *request, void *context)
{
    static const char no_room[] = "no room in one scenario";
    struct finishing *finishing = context;
    if (request->weight < finishing->least_weight)
        return draft_leave_out(draft, request, no_room);
    if (request->weight == finishing->least_weight) {
        if (!finishing->places_at_least_weight)
            return draft_leave_out(draft, request, no_room);
        finishing->places_at_least_weight--;
    }
    vault_take_copies(&finishing->vault, request);
    if (!request_is_text(request))
        return draft_leave_out(draft, request, "a secret that no variable can replace");
    size_t bytes = finishing->bytes + request_size(request);
    size_t header_count = finishing->header_count + request->headers.count;
    if (bytes > (size_t)TEXT_MAX_MIB << 20 || header_count > HEADERS_IN_ALL_MAX)
        return draft_leave_out(draft, request, no_room);
    finishing->bytes = bytes;
    finishing->header_count = header_count;
    return true;
}

/* The most frequent requests get the places. */
static void places_count(struct draft *draft, struct finishing *finishing)
{
    if (draft->count <= REQUESTS_MAX)
        return;
    struct draft_request **sorted = requests_sort(draft, weight_compare);
    finishing->least_weight = sorted[REQUESTS_MAX - 1]->weight;
    for (size_t i = 0; i < REQUESTS_MAX; i++)
        finishing->places_at_least_weight += sorted[i]->weight == finishing->least_weight;
}

static void weights_scale(struct draft *draft)
{
    uint64_t heaviest = 1;
    for (size_t i = 0; i < draft->count; i++)
        heaviest = greatest(heaviest, draft->requests[i]->weight);
    uint64_t divisor = draft->count == 1 ? heaviest : (heaviest - 1) / WEIGHT_MAX + 1;
    for (size_t i = 0; i < draft->count; i++)
        draft->requests[i]->weight = greatest(1, draft->requests[i]->weight / divisor);
}

static void dropped_note(struct draft *draft, const struct finishing *finishing)
{
    struct text names = {0};
    for (size_t i = 0; i < finishing->dropped.count; i++)
        text_format(&names, "%s%s", i ? ", " : "", finishing->dropped.items[i].key);
    if (names.length)
        notes_add(&draft->notes, finishing->first_dropped,
                  "from here on, dropped headers that abload sets or that only a browser needs: %s",
                  names.bytes);
    text_free(&names);
}

static void target_choose(struct draft *draft, const char *found, const char *asked)
{
    const struct position whole = {0};
    draft->target = asked ? asked : *found ? found : PLACEHOLDER_ORIGIN;
    if (!asked && !*found)
        notes_add(&draft->notes, whole,
                  "the target is a placeholder, " PLACEHOLDER_ORIGIN
                  "; give your server's URL after the file");
    if (*draft->target == *MARK_OPEN)
        notes_add(&draft->notes, whole,
                  "%s must be a scheme, host and port, since each request has its whole path",
                  marked_render(draft->target, &draft->arena));
    if (draft->http2 && strncmp(draft->target, *found == 'h' ? found : "https", 5) != 0) {
        notes_add(&draft->notes, whole,
                  "HTTP/2 is not carried over; set `protocol` for the target");
        draft->http2 = HTTP2_UNASKED;
    }
}

void draft_finish(struct draft *draft, const char *origin)
{
    if (!draft->count)
        return;
    struct finishing finishing = {.origin = origin_choose(draft, origin), .vault.draft = draft};
    draft_revise(draft, request_clean, &finishing);
    draft_revise(draft, request_hide, &finishing);
    places_count(draft, &finishing);
    draft_revise(draft, request_fit, &finishing);
    weights_scale(draft);
    dropped_note(draft, &finishing);
    target_choose(draft, finishing.origin, origin);
    vault_explain(&finishing.vault);
}

#include "scenarios/import/formats/mix.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios/base/arithmetic.h"

enum {
    REQUESTS_WANTED = 100,
    /* After so many shapes, a new one is known by ever less of its path. */
    WHOLE_SHAPES_MAX = 300,
    SHAPES_MAX = 900,
    RARE_ONE_IN = 10000
};

struct shape {
    const char *key;
    struct draft_request *requests; /* the first that were seen */
    size_t count;
    uint64_t weight;
    struct position first_unkept;
};

static int shape_compare(const void *left, const void *right)
{
    return strcmp(((const struct shape *)left)->key, ((const struct shape *)right)->key);
}

/* The method and the path, without query values and without segments that have a digit. */
static void key_write(struct text *key, const struct draft_request *request)
{
    text_cut(key, 0);
    text_add(key, request->method);
    for (const char *at = request->path; *at;) {
        size_t length = 1 + strcspn(at + 1, *at == '/' ? "/?" : "&");
        size_t kept = *at == '/' ? strcspn(at, "0123456789") : strcspn(at, "=");
        text_append(key, at, kept >= length ? length : *at == '/' ? 1 : kept);
        at += length;
    }
}

static struct shape *shape_find(struct mix *mix, const struct draft_request *request)
{
    key_write(&mix->key, request);
    for (size_t room = WHOLE_SHAPES_MAX;; room = SHAPES_MAX) {
        struct shape **found =
            tfind(&(struct shape){.key = mix->key.bytes}, &mix->index, shape_compare);
        if (found)
            return *found;
        const char *slash = strrchr(mix->key.bytes, '/');
        if (mix->count < room || !slash)
            break;
        text_cut(&mix->key, (size_t)(slash - mix->key.bytes));
    }
    struct shape *shape = arena_allocate(&mix->arena, 1, sizeof *shape);
    shape->key = arena_string(&mix->arena, mix->key.bytes);
    mix->shapes = arena_extend(&mix->arena, mix->shapes, mix->count, sizeof *mix->shapes);
    mix->shapes[mix->count++] = shape;
    if (!tsearch(shape, &mix->index, shape_compare))
        memory_exhausted();
    return shape;
}

void mix_add(struct mix *mix, const struct draft_request *request)
{
    struct shape *shape = shape_find(mix, request);
    shape->weight++;
    size_t at = 0;
    while (at < shape->count && strcmp(shape->requests[at].path, request->path) != 0)
        at++;
    if (at == REQUESTS_WANTED) {
        shape->first_unkept = shape->first_unkept.line ? shape->first_unkept : request->position;
        return;
    }
    if (at == shape->count) {
        shape->requests =
            arena_extend(&mix->arena, shape->requests, shape->count++, sizeof *shape->requests);
        shape->requests[at] =
            (struct draft_request){.position = request->position,
                                   .method = arena_string(&mix->arena, request->method),
                                   .path = arena_string(&mix->arena, request->path)};
    }
    shape->requests[at].weight++;
    statuses_add(&shape->requests[at].statuses, request->statuses.items[0]);
}

/* The most requests of each shape with which the mix stays short; at least one. */
static size_t places_for_each(const struct mix *mix)
{
    size_t places = REQUESTS_WANTED;
    for (; places > 1; places--) {
        size_t count = 0;
        for (size_t i = 0; i < mix->count; i++)
            count += least(mix->shapes[i]->count, places);
        if (count <= REQUESTS_WANTED)
            break;
    }
    return places;
}

static int frequency_compare(const void *left, const void *right)
{
    const struct draft_request *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return a->position.line < b->position.line ? -1 : 1;
}

static void shape_finish(struct shape *shape, size_t places, struct draft *draft)
{
    qsort(shape->requests, shape->count, sizeof *shape->requests, frequency_compare);
    places = least(places, shape->count);
    uint64_t rest = shape->weight;
    for (size_t i = 0; i < places; i++)
        rest -= shape->requests[i].weight;
    if (rest)
        notes_add_many(
            &draft->notes,
            places < shape->count ? shape->requests[places].position : shape->first_unkept, rest,
            "counted toward like paths, to keep the scenario short; for more "
            "variety, use a template or a data file");
    for (size_t i = 0; i < places; i++) {
        shape->requests[i].weight += rest / places + (i < rest % places);
        draft_add(draft, &shape->requests[i], shape->requests[i].path);
    }
}

static int share_compare(const void *left, const void *right)
{
    const struct shape *const *a = left, *const *b = right;
    if ((*a)->weight != (*b)->weight)
        return (*a)->weight > (*b)->weight ? -1 : 1;
    return shape_compare(*a, *b);
}

/* Where the shapes alone would make the mix long, it does without the rare ones. */
static void rare_shapes_drop(struct mix *mix, struct draft *draft)
{
    uint64_t total = 0;
    for (size_t i = 0; i < mix->count; i++)
        total += mix->shapes[i]->weight;
    bool is_long = mix->count > REQUESTS_WANTED;
    size_t kept = 0;
    for (size_t i = 0; i < mix->count; i++) {
        struct shape *shape = mix->shapes[i];
        if (is_long && shape->weight * RARE_ONE_IN < total)
            notes_add_many(&draft->notes, shape->requests->position, shape->weight,
                           "left out: a kind of path that is rarer than 1 in 10,000");
        else
            mix->shapes[kept++] = shape;
    }
    mix->count = kept;
}

void mix_finish(struct mix *mix, struct draft *draft)
{
    for (size_t i = 0; i < mix->count; i++)
        tdelete(mix->shapes[i], &mix->index, shape_compare);
    rare_shapes_drop(mix, draft);
    size_t places = places_for_each(mix);
    if (mix->count)
        qsort(mix->shapes, mix->count, sizeof *mix->shapes, share_compare);
    for (size_t i = 0; i < mix->count; i++)
        shape_finish(mix->shapes[i], places, draft);
    text_free(&mix->key);
    arena_free(&mix->arena);
}

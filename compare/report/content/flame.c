#include "compare/report/content/flame.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compare/judge/functions.h"

#define WIDTH_MIN 0.002

enum {
    DEPTH_MAX = 128
};

struct layer {
    const char *frames; /* what is left of the stack; NULL once it has ended */
    double cost_ns[ARMS_MAX];
};

struct merger {
    struct block *block;
    double whole_ns; /* of both arms */
};

/* A stack comes just before those that go on from it. */
static int layer_compare(const void *left, const void *right)
{
    const char *a = ((const struct layer *)left)->frames,
               *b = ((const struct layer *)right)->frames;
    for (; *a && *a == *b; a++)
        b++;
    return (*a == ';' ? 1 : (unsigned char)*a * 2) - (*b == ';' ? 1 : (unsigned char)*b * 2);
}

static bool layer_starts_with(const struct layer *layer, const char *frame, size_t length)
{
    return layer->frames && strncmp(layer->frames, frame, length) == 0 &&
           strchr(";", layer->frames[length]);
}

/* Adds a box for each first frame of the stacks, and goes on below it. */
static void boxes_add(struct merger *merger, struct layer *layers, size_t count, size_t depth,
                      double left)
{
    struct arena *arena = merger->block->arena;
    struct flame *flame = &merger->block->flame;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const char *frame = layers[first].frames;
        if (!frame) {
            end++;
            continue;
        }
        size_t length = strcspn(frame, ";");
        double cost_ns[ARMS_MAX] = {0};
        for (; end < count && layer_starts_with(&layers[end], frame, length); end++) {
            cost_ns[0] += layers[end].cost_ns[0];
            cost_ns[1] += layers[end].cost_ns[1];
            layers[end].frames =
                layers[end].frames[length] ? layers[end].frames + length + 1 : NULL;
        }
        double width = (cost_ns[0] + cost_ns[1]) / merger->whole_ns;
        if (width >= WIDTH_MIN && depth < DEPTH_MAX) {
            flame->boxes = arena_extend(arena, flame->boxes, flame->count, sizeof *flame->boxes);
            flame->boxes[flame->count++] = (struct flame_box){
                arena_copy(arena, frame, length),
                arena_format(arena, "%s to %s per request (%s)", units_time(cost_ns[0]).text,
                             units_time(cost_ns[1]).text,
                             function_figure(cost_ns[1] - cost_ns[0]).text),
                depth,
                left,
                width,
                cost_ns[1] - cost_ns[0]};
            boxes_add(merger, layers + first, end - first, depth + 1, left);
        }
        left += width;
    }
}

void flame_add(struct block *section, const struct profile *profile)
{
    struct merger merger = {
        block_add(
            section, BLOCK_FLAME, "Flame graph",
            "Each box is a function, below its caller, and is as wide as its CPU time with all "
            "that it calls. Red costs more in the candidate, and blue less. Point at a box for "
            "its figures. Code without frame pointers shows no callers."),
        0};
    merger.block->only = MEDIUM_PAGE;
    double rates[ARMS_MAX] = {0}; /* the samples for each nanosecond that a request takes */
    for (size_t i = 0; i < profile->round_count * ARMS_MAX; i++) {
        const struct profile_round *round = &profile->rounds[i / ARMS_MAX];
        rates[i % ARMS_MAX] += (double)round->ok[i % ARMS_MAX] / (double)round->period_ns;
    }
    struct layer *layers = arena_allocate(section->arena, profile->stack_count + 1, sizeof *layers);
    for (size_t i = 0; i < profile->stack_count; i++) {
        layers[i].frames = profile->stacks[i].frames;
        for (size_t arm = 0; arm < ARMS_MAX; arm++)
            merger.whole_ns += layers[i].cost_ns[arm] =
                profile->stacks[i].samples[arm] / rates[arm];
    }
    qsort(layers, profile->stack_count, sizeof *layers, layer_compare);
    boxes_add(&merger, layers, profile->stack_count, 0, 0);

    /* Where nothing changed, noise must not look hot. */
    struct flame *flame = &merger.block->flame;
    double hottest_ns =
        merger.whole_ns / ARMS_MAX * metric_margin(&(struct rules){0}, METRIC_CPU_PER_REQUEST);
    for (size_t i = 0; i < flame->count; i++)
        hottest_ns = fmax(hottest_ns, fabs(flame->boxes[i].heat));
    for (size_t i = 0; i < flame->count; i++)
        flame->boxes[i].heat /= hottest_ns;
}

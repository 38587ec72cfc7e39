#include "scenarios/options/stages.h"

#include <stdio.h>
#include <string.h>

#include "scenarios/base/units.h"

#define RATE_MAX_PER_S 1e9

struct written {
    const char *name, *rate, *from, *to;
    uint64_t duration;
};

#define KEY(member, kind)                                                                          \
    .key = #member, .type = (kind), .offset = offsetof(struct written, member),                    \
    .size = sizeof(((struct written *)0)->member)

static const struct option keys[] = {
    {KEY(duration, TYPE_TIME), .min = NS_PER_MS, .max = 720 * 3600 * NS_PER_S,
     .help = "how long the stage lasts"},
    {KEY(rate, TYPE_TEXT), .help = "a constant rate; 0 is a pause"},
    {KEY(to, TYPE_TEXT), .help = "the rate at the end of a ramp"},
    {KEY(from, TYPE_TEXT), .help = "the rate at its start; by default, where the last stage ended"},
    {KEY(name, TYPE_TEXT), .help = "the stage's name in reports"},
};

const struct option *stage_key_at(size_t index)
{
    return index < COUNT_OF(keys) ? &keys[index] : NULL;
}

static void rate_read(struct draft *draft, const char *const *text, double *rate)
{
    struct error error;
    if (!*text || (units_parse_number(*text, rate, &error) &&
                   (*rate <= RATE_MAX_PER_S || error_set(&error, "can be at most 1G per second"))))
        return;
    const struct origin *origin = draft_origin(draft, text);
    problems_add(draft->problems, origin->place, "%s: %s", origin->option->key, error.message);
}

static void stage_read(struct draft *draft, const struct member *item, struct ramp *ramp)
{
    struct written *written = arena_allocate(draft->arena, 1, sizeof *written);
    const struct node *map = item->value;
    draft_set_members(draft, stage_key_at, written, map, "a stage");
    bool is_constant = node_member(map, "rate") != NULL;
    if (!node_member(map, "duration") || is_constant == (node_member(map, "to") != NULL) ||
        (is_constant && node_member(map, "from")))
        problems_add(draft->problems, item->place,
                     "a stage needs a `duration`, and either a `rate` or a ramp's `to`");

    struct ramp_stage *stage = &ramp->stages[ramp->count];
    stage->duration_ns = written->duration;
    stage->from_rate = ramp->count++ > 0 ? stage[-1].to_rate : 0;
    rate_read(draft, is_constant ? &written->rate : &written->from, &stage->from_rate);
    stage->to_rate = stage->from_rate;
    rate_read(draft, &written->to, &stage->to_rate);
    if (!written->name)
        snprintf(stage->name, sizeof stage->name, "stage %zu", ramp->count);
    else if (strlen(written->name) < sizeof stage->name)
        memcpy(stage->name, written->name, strlen(written->name) + 1);
    else
        problems_add(draft->problems, item->place, "a stage's name can have at most %zu bytes",
                     sizeof stage->name - 1);
}

bool stages_read(struct draft *draft, const struct node *list, struct place place,
                 struct ramp *ramp)
{
    size_t earlier = draft->problems->count;
    if (list->kind != NODE_LIST || list->count == 0 || list->count > RAMP_STAGES_MAX)
        problems_add(draft->problems, place,
                     "load.stages: expected a list of 1 to %d items such as "
                     "\"- {duration: 10s, rate: 100}\"",
                     RAMP_STAGES_MAX);
    else
        for (size_t i = 0; i < list->count; i++)
            stage_read(draft, &list->members[i], ramp);
    if (draft->problems->count == earlier && ramp_at(ramp, UINT64_MAX).requests < 1)
        problems_add(draft->problems, place, "load.stages: these stages hold no request");
    if (draft->problems->count > earlier)
        ramp->count = 0;
    return ramp->count > 0;
}

void stages_settle(struct draft *draft)
{
    struct load_settings *load = &draft->scenario->load;
    const void *rivals[] = {&load->rate_mode, &load->duration_ns, &load->requests};
    for (size_t i = 0; i < COUNT_OF(rivals) && load->ramp.count > 0; i++) {
        const struct origin *origin = draft_origin(draft, rivals[i]);
        if (!origin)
            continue;
        if (origin->layer == LAYER_FILE)
            problems_add(draft->problems, origin->place, "%s: load.stages sets this already",
                         origin->option->key);
        load->ramp = (struct ramp){0};
    }
    if (load->ramp.count == 0)
        return;
    load->duration_ns = ramp_duration_ns(&load->ramp);
    load->rate_mode = RATE_FIXED;
    load->rate =
        ramp_at(&load->ramp, UINT64_MAX).requests * (double)NS_PER_S / (double)load->duration_ns;
}

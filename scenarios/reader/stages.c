#include "scenarios/reader/stages.h"

#include <stdio.h>
#include <string.h>

#include "scenarios/base/units.h"
#include "scenarios/reader/assign.h"

#define RATE_MAX_PER_S 1e9

struct written {
    const char *name, *rate, *from, *to;
    uint64_t duration;
};

#define KEY(name, kind) .key = #name, .type = (kind), OPTION_FIELD(struct written, name)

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

static void rate_read(struct builder *builder, const char *const *text, double *rate)
{
    struct error error;
    if (!*text || (units_parse_number(*text, rate, &error) &&
                   (*rate <= RATE_MAX_PER_S || error_set(&error, "can be at most 1G per second"))))
        return;
    builder_refuse(builder, text, &error);
}

static void stage_read(struct builder *builder, const struct entry *item, struct ramp *ramp)
{
    struct written *written = arena_allocate(builder->arena, 1, sizeof *written);
    const struct node *map = item->value;
    assign_map(builder, stage_key_at, written, map, "a stage");
    bool is_constant = node_entry(map, "rate") != NULL;
    if (!node_entry(map, "duration") || is_constant == (node_entry(map, "to") != NULL) ||
        (is_constant && node_entry(map, "from")))
        problems_add(builder->problems, item->place,
                     "a stage needs a `duration`, and either a `rate` or a ramp's `to`");

    struct ramp_stage *stage = &ramp->stages[ramp->count];
    stage->duration_ns = written->duration;
    stage->from_rate = ramp->count++ > 0 ? stage[-1].to_rate : 0;
    rate_read(builder, is_constant ? &written->rate : &written->from, &stage->from_rate);
    stage->to_rate = stage->from_rate;
    rate_read(builder, &written->to, &stage->to_rate);
    if (!written->name)
        snprintf(stage->name, sizeof stage->name, "stage %zu", ramp->count);
    else if (strlen(written->name) < sizeof stage->name)
        memcpy(stage->name, written->name, strlen(written->name) + 1);
    else
        problems_add(builder->problems, item->place, "a stage's name can have at most %zu bytes",
                     sizeof stage->name - 1);
}

void stages_read(struct builder *builder, const struct option *option, const struct entry *entry)
{
    struct ramp *ramp = &builder->scenario->load.ramp;
    const struct node *list = entry->value;
    struct place place = entry->place;
    *ramp = (struct ramp){0};
    size_t earlier = builder->problems->count;
    if (list->kind != NODE_LIST || list->count == 0 || list->count > RAMP_STAGES_MAX)
        problems_add(builder->problems, place,
                     "load.stages: expected a list of 1 to %d items such as "
                     "\"- {duration: 10s, rate: 100}\"",
                     RAMP_STAGES_MAX);
    else
        for (size_t i = 0; i < list->count; i++)
            stage_read(builder, &list->entries[i], ramp);
    if (builder->problems->count == earlier && ramp_at(ramp, UINT64_MAX).requests < 1)
        problems_add(builder->problems, place, "load.stages: these stages hold no request");
    if (builder->problems->count > earlier)
        ramp->count = 0;
    builder_record(builder,
                   (struct assignment){ramp, option, place, builder->layer, ramp->count == 0});
}

#include "scenarios/reader/builder.h"

void builder_record(struct builder *builder, struct assignment assignment)
{
    if (assignment.layer == LAYER_DEFAULT)
        return;
    builder->assignments = arena_extend(builder->arena, builder->assignments,
                                        builder->assignment_count, sizeof assignment);
    builder->assignments[builder->assignment_count++] = assignment;
}

const struct assignment *builder_assignment(const struct builder *builder, const void *field)
{
    for (size_t i = builder->assignment_count; i-- > 0;)
        if (builder->assignments[i].field == field)
            return &builder->assignments[i];
    return NULL;
}

struct place builder_place(const struct builder *builder, const void *field, const void *other)
{
    for (size_t i = builder->assignment_count; i-- > 0;)
        if (builder->assignments[i].field == field || builder->assignments[i].field == other)
            return builder->assignments[i].place;
    return builder->arm_places[0];
}

bool builder_is_refused(const struct builder *builder, const void *field)
{
    const struct assignment *assignment = builder_assignment(builder, field);
    return assignment && assignment->is_refused;
}

void builder_refuse(struct builder *builder, const void *field, const struct error *error)
{
    const struct assignment *assignment = builder_assignment(builder, field);
    problems_add(builder->problems, assignment->place, "%s: %s", assignment->option->key,
                 error->message);
}

#include "scenarios/reader/stored.h"

#include <string.h>

#include "scenarios/base/units.h"
#include "scenarios/options/flags.h"
#include "scenarios/reader/assign.h"

void stored_read(struct builder builder)
{
    struct invocation *invocation = builder.invocation;
    bool is_diff = invocation->command == COMMAND_DIFF;
    invocation->result_paths = invocation->flags->operands;
    if (invocation->result_paths.count != (is_diff ? ARMS_MAX : 1))
        problems_add(builder.problems, (struct place){0}, "%s, as --json writes them",
                     is_diff ? "diff takes the baseline's and the candidate's result files"
                             : "report takes one of the result files");
    struct error error;
    if (invocation->drift_text &&
        !units_parse_fraction(invocation->drift_text, &invocation->drift, &error))
        problems_add(builder.problems, (struct place){.source = "--drift"}, "%s", error.message);

    struct scenario *scenario = arena_allocate(&invocation->arena, 1, sizeof *scenario);
    builder.scenario = invocation->scenarios = scenario;
    invocation->scenario_count = 1;
    assign_defaults(&builder, SCOPE_SCENARIO, scenario);
    /* No flag gives this origin, so it marks the gates that stay as they were stored. */
    for (enum metric metric = 0; !is_diff && metric < METRIC_COUNT; metric++)
        scenario->rules.gates[metric].origin = GATE_DEFAULT;
    assign_flags(&builder, SCOPE_SCENARIO, scenario);
    /* No flag of these scopes applies, so this only reports those that were given. */
    assign_flags(&builder, SCOPE_ARM, NULL);
    assign_flags(&builder, SCOPE_REQUEST, NULL);
}

void stored_amend_rules(struct rules *rules, const struct rules *flagged)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct limit *given = &flagged->limits[metric];
        struct limit *limit = &rules->limits[metric];
        if (flagged->gates[metric].origin != GATE_DEFAULT)
            rules->gates[metric] = flagged->gates[metric];
        limit->has_min |= given->has_min;
        limit->has_max |= given->has_max;
        limit->min = given->has_min ? given->min : limit->min;
        limit->max = given->has_max ? given->max : limit->max;
    }
    if (memchr(flagged->may_differ, true, sizeof flagged->may_differ))
        memcpy(rules->may_differ, flagged->may_differ, sizeof rules->may_differ);
}

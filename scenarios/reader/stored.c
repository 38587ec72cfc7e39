#include "scenarios/reader/stored.h"

#include <string.h>

#include "scenarios/base/units.h"
#include "scenarios/options/flags.h"
#include "scenarios/reader/assign.h"
#include "scenarios/reader/value.h"

enum {
    RESULTS_MAX = 1000
};

void stored_read(struct builder builder)
{
    struct invocation *invocation = builder.invocation;
    bool is_diff = invocation->command == COMMAND_DIFF;
    invocation->result_paths = invocation->flags->operands;
    size_t count = invocation->result_paths.count;
    if (is_diff && count != ARMS_MAX)
        problems_add(
            builder.problems, (struct place){0},
            "diff takes the baseline's and the candidate's result files, as --json writes them");
    else if (count < 1 || count > RESULTS_MAX)
        problems_add(builder.problems, (struct place){0},
                     "%s takes 1 to %d result files, as --json writes them",
                     command_name(invocation->command), RESULTS_MAX);
    struct error error;
    if (invocation->drift_text &&
        !units_parse_fraction(invocation->drift_text, &invocation->drift, &error))
        problems_add(builder.problems, (struct place){.source = "--drift"}, "%s", error.message);

    struct scenario *scenario = arena_allocate(&invocation->arena, 1, sizeof *scenario);
    builder.scenario = invocation->scenarios = scenario;
    invocation->scenario_count = 1;
    assign_defaults(&builder, SCOPE_SCENARIO, scenario);
    /* No flag gives this origin, so it marks the gates that stay as they were stored. */
    for (enum metric metric = 0; invocation->command == COMMAND_REPORT && metric < METRIC_COUNT;
         metric++)
        scenario->rules.gates[metric].origin = GATE_DEFAULT;
    assign_flags(&builder, SCOPE_SCENARIO, scenario);
    /* No flag of these scopes applies, so this only reports those that were given. */
    assign_flags(&builder, SCOPE_ARM, NULL);
    assign_flags(&builder, SCOPE_REQUEST, NULL);
}

static void rule_amend(struct gate *gate, struct limit *limit, struct metric_rule given)
{
    if (given.gate.origin != GATE_DEFAULT)
        *gate = given.gate;
    limit->has_min |= given.limit.has_min;
    limit->has_max |= given.limit.has_max;
    limit->min = given.limit.has_min ? given.limit.min : limit->min;
    limit->max = given.limit.has_max ? given.limit.max : limit->max;
}

void stored_amend_rules(struct rules *rules, const struct rules *flagged)
{
    for (size_t i = 0; i < rules_count(flagged); i++) {
        struct metric_rule given = rules_at(flagged, i);
        struct counter_rule *counter =
            given.counter ? counters_find(&rules->counters, given.counter) : NULL;
        if (counter)
            rule_amend(&counter->gate, &counter->limit, given);
        else if (!given.counter)
            rule_amend(&rules->gates[given.metric], &rules->limits[given.metric], given);
    }
    if (memchr(flagged->may_differ, true, sizeof flagged->may_differ))
        memcpy(rules->may_differ, flagged->may_differ, sizeof rules->may_differ);
}

bool stored_refuse_metric(const char *name, struct error *error)
{
    struct arena arena = {0};
    metric_refuse(name, &arena, error);
    arena_free(&arena);
    return false;
}

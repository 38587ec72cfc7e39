#include "scenarios/stored.h"

#include <string.h>

#include "scenarios/base/units.h"

static void drift_read(struct invocation *invocation, struct problems *problems)
{
    struct error error;
    if (!units_parse_fraction(invocation->drift_text, &invocation->drift, &error))
        problems_add(problems, (struct place){.source = "--drift"}, "%s", error.message);
}

void stored_read(struct invocation *invocation, const struct flags *flags,
                 struct problems *problems)
{
    bool is_diff = invocation->command == COMMAND_DIFF;
    invocation->result_paths = flags->operands;
    if (flags->operands.count != (is_diff ? ARMS_MAX : 1))
        problems_add(problems, (struct place){0}, "%s, as --json writes them",
                     is_diff ? "diff takes the baseline's and the candidate's result files"
                             : "report takes one of the result files");
    if (invocation->drift_text)
        drift_read(invocation, problems);

    struct scenario *scenario = arena_allocate(&invocation->arena, 1, sizeof *scenario);
    invocation->scenarios = scenario;
    invocation->scenario_count = 1;
    struct draft draft = {.arena = &invocation->arena,
                          .problems = problems,
                          .scenario = scenario,
                          .kind = invocation->command};
    draft_default(&draft, SCOPE_SCENARIO, scenario);
    /* No flag gives this origin, so it marks the gates that stay as they were stored. */
    for (enum metric metric = 0; !is_diff && metric < METRIC_COUNT; metric++)
        scenario->rules.gates[metric].origin = GATE_DEFAULT;
    flags_apply(flags, &draft, SCOPE_SCENARIO, scenario);
    /* None of these applies, which is what the user is told. */
    flags_apply(flags, &draft, SCOPE_ARM, NULL);
    flags_apply(flags, &draft, SCOPE_REQUEST, NULL);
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

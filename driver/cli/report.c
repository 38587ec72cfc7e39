#include "driver/cli/commands.h"
#include "driver/cli/message.h"
#include "driver/cli/stored.h"
#include "scenarios/reader/stored.h"

static bool rules_need_baseline(const struct rules *flagged)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (flagged->gates[metric].origin != GATE_DEFAULT)
            return true;
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
        if (flagged->may_differ[trait])
            return true;
    return false;
}

static bool report_rejudge(const struct invocation *invocation, struct result *result)
{
    const struct rules *flagged = &invocation->scenarios->rules;
    if (result->cases->arm_count == 1 && rules_need_baseline(flagged)) {
        struct error error;
        error_set(&error,
                  "%s holds one server, and --gate and --may-differ need a baseline: use --limit, "
                  "or `abload diff`",
                  invocation->result_paths.items[0]);
        message_complain(invocation, &error);
        return false;
    }
    const char *rule_flags = stored_annotate(invocation, result);
    if (!*rule_flags)
        return true;
    result->is_rejudged = true;
    for (size_t i = 0; i < result->case_count; i++)
        stored_amend_rules(&result->cases[i].rules, flagged);
    if (result->command_line)
        result->command_line =
            arena_format(&result->arena, "%s%s", result->command_line, rule_flags);
    return true;
}

int command_report(const struct invocation *invocation)
{
    struct result result = {0};
    int status = EXIT_USAGE;
    if (stored_load(invocation, &result, invocation->result_paths.items[0]) &&
        report_rejudge(invocation, &result))
        status = stored_publish(invocation, &result);
    result_free(&result);
    return status;
}

#include "scenarios/invocation.h"

const char *command_name(enum command command)
{
    static const char *const names[COMMAND_COUNT] = {
        [COMMAND_RUN] = "run",           [COMMAND_COMPARE] = "compare", [COMMAND_DEMO] = "demo",
        [COMMAND_CHECK] = "check",       [COMMAND_INIT] = "init",       [COMMAND_SCHEMA] = "schema",
        [COMMAND_CAPACITY] = "capacity", [COMMAND_REPORT] = "report",   [COMMAND_DIFF] = "diff",
        [COMMAND_TRY] = "try",           [COMMAND_IMPORT] = "import",   [COMMAND_BISECT] = "bisect",
        [COMMAND_HISTORY] = "history"};
    return names[command];
}

bool command_has_cases(enum command command)
{
    return command != COMMAND_INIT && command != COMMAND_IMPORT && command != COMMAND_SCHEMA;
}

bool command_reads_results(enum command command)
{
    return command == COMMAND_REPORT || command == COMMAND_DIFF || command == COMMAND_HISTORY;
}

void invocation_free(struct invocation *invocation)
{
    text_free(&invocation->warnings);
    arena_free(&invocation->arena);
    *invocation = (struct invocation){0};
}

#include "scenarios/invocation.h"

#include <string.h>
#include <unistd.h>

#include "scenarios/cases.h"
#include "scenarios/input/file.h"
#include "scenarios/options/help.h"
#include "scenarios/stored.h"

const char *command_name(enum command command)
{
    static const char *const names[COMMAND_COUNT] = {
        [COMMAND_RUN] = "run",           [COMMAND_COMPARE] = "compare", [COMMAND_DEMO] = "demo",
        [COMMAND_CHECK] = "check",       [COMMAND_INIT] = "init",       [COMMAND_SCHEMA] = "schema",
        [COMMAND_CAPACITY] = "capacity", [COMMAND_REPORT] = "report",   [COMMAND_DIFF] = "diff"};
    return names[command];
}

bool command_has_cases(enum command command)
{
    return command != COMMAND_INIT && command != COMMAND_SCHEMA;
}

bool command_reads_results(enum command command)
{
    return command == COMMAND_REPORT || command == COMMAND_DIFF;
}

/* Removes the first operand if it is `word`. */
static bool operand_take(struct strings *operands, const char *word)
{
    if (!operands->count || strcmp(operands->items[0], word) != 0)
        return false;
    operands->items++;
    operands->count--;
    return true;
}

static void command_refuse(const char *typed, struct problems *problems)
{
    struct suggestion suggestion = {.typed = typed};
    for (enum command command = 0; command < COMMAND_COUNT; command++)
        suggestion_offer(&suggestion, command_name(command));
    suggestion_offer(&suggestion, "help");
    const char *otherwise = access(typed, F_OK) == 0
                                ? "; put run, compare or check before a scenario file"
                                : "; see abload --help";
    problems_add(problems, (struct place){0}, "unknown command \"%s\"%s", typed,
                 suggestion_hint(&suggestion, "", otherwise).text);
}

/* COMMAND_COUNT if there is none, or with a problem if it is unknown. */
static enum command command_take(struct strings *operands, struct problems *problems)
{
    for (enum command command = 0; command < COMMAND_COUNT; command++)
        if (operand_take(operands, command_name(command)))
            return command;
    if (operands->count && operand_is_url(operands->items[0]))
        return COMMAND_RUN;
    if (operands->count)
        command_refuse(operands->items[0], problems);
    return COMMAND_COUNT;
}

static bool path_is_among(const char *path, const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        if (file_is_same(paths->items[i], path))
            return true;
    return false;
}

static void output_check(struct draft *draft, const struct invocation *invocation, size_t index)
{
    const char *const *outputs = invocation->outputs;
    const char *path = outputs[index];
    struct place place = draft_place(draft, &outputs[index], NULL);
    for (size_t i = 0; i < index; i++)
        if (outputs[i] && file_is_same(outputs[i], path))
            problems_add(draft->problems, place, "two outputs cannot both go to %s",
                         strcmp(path, "-") == 0 ? "standard output" : path);
    if (path_is_among(path, &invocation->flags->operands))
        problems_add(draft->problems, place, "this would overwrite the %s %s",
                     command_reads_results(draft->kind) ? "result" : "scenario", path);
    else if (path_is_among(path, &invocation->inputs))
        problems_add(draft->problems, place, "this would overwrite the input %s", path);
}

static void own_options_read(struct invocation *invocation, const struct flags *flags,
                             struct problems *problems)
{
    struct draft draft = {
        .arena = &invocation->arena, .problems = problems, .kind = invocation->command};
    draft_default(&draft, SCOPE_INVOCATION, invocation);
    flags_apply(flags, &draft, SCOPE_INVOCATION, invocation);
    bool is_stdout_taken = false;
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        if (!invocation->outputs[i])
            continue;
        output_check(&draft, invocation, i);
        is_stdout_taken |= strcmp(invocation->outputs[i], "-") == 0;
    }
    if (!is_stdout_taken && !invocation->outputs[OUTPUT_TEXT])
        invocation->outputs[OUTPUT_TEXT] = "-";
}

static void caseless_read(struct invocation *invocation, const struct flags *flags,
                          struct problems *problems)
{
    bool is_init = invocation->command == COMMAND_INIT;
    if (flags->count || flags->operands.count > (is_init ? 1U : 0U))
        problems_add(problems, (struct place){0}, "%s",
                     is_init ? "init takes one file at most, and no flags"
                             : "schema takes nothing, and writes to standard output");
    invocation->starter_path = flags->operands.count ? flags->operands.items[0] : "abload.yaml";
}

enum invocation_status invocation_read(struct invocation *invocation, int argc,
                                       const char *const *argv, struct text *message)
{
    *invocation = (struct invocation){0};
    struct problems problems = {.lines = message};
    struct flags flags = flags_read(argc, argv, &invocation->arena, &problems);
    /* The value of an unknown flag would pass for an operand, and give false errors. */
    if (problems.count)
        return INVOCATION_REFUSED;
    flags.wants_help |= operand_take(&flags.operands, "help");
    flags.wants_version |= operand_take(&flags.operands, "version");
    enum command command = command_take(&flags.operands, &problems);
    if (problems.count)
        return INVOCATION_REFUSED;
    if (flags.wants_help) {
        help_write(command, message);
        return INVOCATION_ANSWERED;
    }
    if (flags.wants_version) {
        text_add(message, "abload " ABLOAD_VERSION "\n");
        return INVOCATION_ANSWERED;
    }
    if (command == COMMAND_COUNT) {
        help_usage(message);
        return INVOCATION_REFUSED;
    }
    invocation->command = command;
    invocation->flags =
        memcpy(arena_allocate(&invocation->arena, 1, sizeof flags), &flags, sizeof flags);
    if (command_reads_results(command)) {
        for (size_t i = 0; i < flags.operands.count; i++)
            if (strcmp(flags.operands.items[i], "-") == 0)
                flags.operands.items[i] = "/dev/stdin";
        own_options_read(invocation, &flags, &problems);
        stored_read(invocation, &flags, &problems);
    } else if (command_has_cases(command)) {
        cases_read(invocation, &flags, &problems);
        own_options_read(invocation, &flags, &problems);
    } else {
        caseless_read(invocation, &flags, &problems);
    }
    return problems.count ? INVOCATION_REFUSED : INVOCATION_READY;
}

void invocation_free(struct invocation *invocation)
{
    text_free(&invocation->warnings);
    arena_free(&invocation->arena);
    *invocation = (struct invocation){0};
}

#include "scenarios/options/flags.h"

#include <string.h>

#include "scenarios/options/value.h"

struct scanner {
    const char *const *next, *const *end;
    struct flags flags;
    struct arena *arena;
    struct problems *problems;
};

/* By flag, or if that is NULL by letter. */
static const struct option *option_find(const char *flag, char letter)
{
    const struct option *option = NULL;
    for (size_t i = 0; (option = option_at(i)); i++)
        if (flag ? option->flag && strcmp(option->flag, flag) == 0 : option->letter == letter)
            break;
    return option;
}

/* The next argument if it is this option's value, and NULL if it has none. */
static const char *value_take(struct scanner *scanner, const struct option *option)
{
    if (scanner->next == scanner->end)
        return NULL;
    const char *next = *scanner->next;
    bool is_flag = strncmp(next, "--", 2) == 0 && option_find(next + 2, 0);
    if (option->argument ? is_flag : !word_find(option->words, next))
        return NULL;
    return *scanner->next++;
}

static void flag_add(struct scanner *scanner, const struct option *option, const char *text)
{
    struct flags *flags = &scanner->flags;
    struct place place = {.source = arena_format(scanner->arena, "--%s", option->flag)};
    if (option->letter)
        place.source = arena_format(scanner->arena, "-%c/%s", option->letter, place.source);
    if (!text)
        text = value_take(scanner, option);
    if (option->type == TYPE_REFUSED) {
        problems_add(scanner->problems, place, "%s", option->help);
    } else if (!text && option->argument) {
        problems_add(scanner->problems, place, "needs a value: %s", option->argument);
    } else {
        flags->items =
            arena_extend(scanner->arena, flags->items, flags->count, sizeof(struct flag));
        flags->items[flags->count++] = (struct flag){option, text ? text : "on", place};
    }
}

static void flag_refuse(struct scanner *scanner, const char *dashes, const char *name)
{
    struct suggestion suggestion = {.typed = name};
    const struct option *option = NULL;
    for (size_t i = 0; name[0] && name[1] && (option = option_at(i)); i++)
        if (option->flag)
            suggestion_offer(&suggestion, option->flag);
    suggestion_offer(&suggestion, "help");
    suggestion_offer(&suggestion, "version");
    problems_add(scanner->problems, (struct place){0}, "unknown flag %s%s%s", dashes, name,
                 suggestion_hint(&suggestion, "--", "; see abload --help").text);
}

static void long_flag_read(struct scanner *scanner, const char *argument)
{
    size_t length = strcspn(argument, "=");
    const char *name = arena_copy(scanner->arena, argument, length);
    const struct option *option = option_find(name, 0);
    if (option)
        flag_add(scanner, option, argument[length] ? argument + length + 1 : NULL);
    else if (strcmp(name, "help") == 0)
        scanner->flags.wants_help = true;
    else if (strcmp(name, "version") == 0)
        scanner->flags.wants_version = true;
    else
        flag_refuse(scanner, "--", name);
}

static void letters_read(struct scanner *scanner, const char *letters)
{
    /* Otherwise -timeout would be -t with the value "imeout". */
    if (option_find(letters, 0)) {
        flag_refuse(scanner, "-", letters);
        return;
    }
    for (const char *at = letters; *at; at++) {
        const struct option *option = option_find(NULL, *at);
        if (*at == 'h') {
            scanner->flags.wants_help = true;
        } else if (*at == 'V') {
            scanner->flags.wants_version = true;
        } else if (!option) {
            flag_refuse(scanner, "-", arena_copy(scanner->arena, at, 1));
            return;
        } else if (option->argument) {
            flag_add(scanner, option, at[1] ? at + 1 + (at[1] == '=') : NULL);
            return;
        } else {
            flag_add(scanner, option, "on");
        }
    }
}

struct flags flags_read(int argc, const char *const *argv, struct arena *arena,
                        struct problems *problems)
{
    struct scanner scanner = {
        .next = argv + (argc > 0), .end = argv + argc, .arena = arena, .problems = problems};
    bool takes_flags = true;
    while (scanner.next < scanner.end) {
        const char *argument = *scanner.next++;
        if (!takes_flags || argument[0] != '-' || !argument[1])
            strings_add(&scanner.flags.operands, arena, argument);
        else if (strcmp(argument, "--") == 0)
            takes_flags = false;
        else if (argument[1] == '-')
            long_flag_read(&scanner, argument + 2);
        else
            letters_read(&scanner, argument + 1);
    }
    return scanner.flags;
}

static const char *flag_alternative(const struct option *option, enum command command)
{
    if (command == COMMAND_RUN && option->type == TYPE_GATES)
        return "; a gate needs a baseline, so use --limit";
    if (command == COMMAND_COMPARE && option->scope == SCOPE_ARM)
        return "; set it for each arm, as --baseline-start and --candidate-start do, or in a "
               "scenario";
    return "";
}

void flags_apply(const struct flags *flags, struct draft *draft, enum option_scope scope,
                 void *owner)
{
    draft->layer = LAYER_FLAG;
    for (size_t i = 0; i < flags->count; i++) {
        const struct flag *flag = &flags->items[i];
        if (flag->option->scope != scope)
            continue;
        if (option_applies(flag->option, draft->kind))
            draft_set_text(draft, flag->option, owner, flag->text, flag->place);
        else
            problems_add(draft->problems, flag->place, "does not apply to `%s`%s",
                         command_name(draft->kind), flag_alternative(flag->option, draft->kind));
    }
}

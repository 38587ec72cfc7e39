#include "scenarios/cases.h"

#include <string.h>
#include <unistd.h>

#include "scenarios/input/file.h"
#include "scenarios/options/exceptions.h"
#include "scenarios/options/keys.h"
#include "scenarios/options/secrets.h"
#include "scenarios/options/settle.h"
#include "scenarios/sweep.h"

enum {
    SCENARIO_MAX_MIB = 16
};

static const char COMPARE_OPERANDS[] =
    "compare takes two URLs (the baseline's and the candidate's), one URL with a start command for "
    "each, or scenario files";

static const char demo[] =
    "name: demo\n"
    "hypothesis: Doing 20% more work in the handler costs more CPU per request.\n"
    "baseline:\n"
    "  start: '\"$ABLOAD_FIXTURE\" --port $PORT --work 60'\n"
    "candidate:\n"
    "  start: '\"$ABLOAD_FIXTURE\" --port $PORT --work 72'\n"
    "experiment: {max_time: 40s}\n";

struct reading {
    struct invocation *invocation;
    const struct flags *flags;
    struct problems *problems;
};

bool operand_is_url(const char *operand)
{
    if (strstr(operand, "://"))
        return true;
    if (access(operand, F_OK) == 0 || strstr(operand, ".yaml") || strstr(operand, ".yml") ||
        operand[0] == '.' || operand[0] == '/')
        return false;
    return strcspn(operand, ".:") < strcspn(operand, "/") ||
           strstr(operand, "localhost") == operand;
}

static struct draft case_begin(struct reading reading, enum command kind, const char *name)
{
    struct invocation *invocation = reading.invocation;
    invocation->scenarios = arena_extend(&invocation->arena, invocation->scenarios,
                                         invocation->scenario_count, sizeof *invocation->scenarios);
    struct scenario *scenario = &invocation->scenarios[invocation->scenario_count++];
    struct draft draft = {.arena = &invocation->arena,
                          .problems = reading.problems,
                          .warnings = &reading.invocation->warnings,
                          .scenario = scenario,
                          .inputs = &invocation->inputs,
                          .tables = &invocation->tables,
                          .is_capacity = invocation->command == COMMAND_CAPACITY,
                          .kind = kind};
    scenario->name = name;
    scenario->arm_count = kind == COMMAND_RUN ? 1 : 2;
    draft_default(&draft, SCOPE_SCENARIO, scenario);
    for (size_t i = 0; i < scenario->arm_count; i++) {
        scenario->arms[i].name = kind == COMMAND_RUN ? "target"
                                 : i == ARM_BASELINE ? "baseline"
                                                     : "candidate";
        draft_default(&draft, SCOPE_ARM, &scenario->arms[i]);
    }
    return draft;
}

static void case_finish(struct draft *draft, const struct flags *flags)
{
    struct scenario *scenario = draft->scenario;
    if (!scenario->request_count)
        draft_add_request(draft, 1);
    flags_apply(flags, draft, SCOPE_SCENARIO, scenario);
    for (size_t i = 0; i < scenario->arm_count; i++)
        flags_apply(flags, draft, SCOPE_ARM, &scenario->arms[i]);
    for (size_t i = 0; i < scenario->request_count; i++)
        flags_apply(flags, draft, SCOPE_REQUEST, &scenario->requests[i]);
    settle_arms(draft);
    if (draft->is_capacity)
        settle_capacity(draft);
    else
        settle_load(draft);
    secrets_settle(draft);
    settle_requests(draft);
    settle_arm_paths(draft);
}

static void case_from_sweep(struct reading reading, const char *path, enum command kind,
                            const struct sweep *sweep, size_t index)
{
    struct arena *arena = &reading.invocation->arena;
    enum command command = reading.invocation->command;
    const char *name = basename(path);
    const char *dot = strrchr(name, '.');
    struct draft draft =
        case_begin(reading, command == COMMAND_DEMO ? command : kind,
                   dot && dot > name ? arena_copy(arena, name, (size_t)(dot - name)) : name);
    const struct node *root = sweep_case(sweep, index, &draft.scenario->params);
    /* A pipe such as /dev/stdin has no folder that its paths could mean. */
    bool is_stream = strstr(path, "/dev/std") == path || strstr(path, "/dev/fd/") == path;
    if (name > path && !is_stream)
        draft.folder = name - path == 1 ? "/" : arena_copy(arena, path, (size_t)(name - path - 1));
    draft.scenario->hooks.cwd = draft.folder;
    for (size_t i = 0; i < draft.scenario->arm_count; i++) {
        draft.scenario->arms[i].cwd = draft.folder;
        draft.arm_places[i] = root->place;
    }
    draft.layer = LAYER_FILE;
    keys_read(&draft, root);
    case_finish(&draft, reading.flags);
    const struct member *exceptions = node_member(root, "exceptions");
    if (exceptions)
        exceptions_read(&draft, exceptions);
    draft.scenario->name = sweep_name(draft.scenario->name, &draft.scenario->params, arena);
}

static void cases_from_document(struct reading reading, const char *path, const char *bytes,
                                size_t length)
{
    struct arena *arena = &reading.invocation->arena;
    const struct node *root = document_parse(path, bytes, length, arena, reading.problems);
    enum command kind =
        root ? keys_kind(root, reading.invocation->command, reading.problems) : COMMAND_COUNT;
    if (kind == COMMAND_COUNT)
        return;
    struct sweep sweep = sweep_read(root, arena, reading.problems);
    for (size_t i = 0; i < sweep.case_count; i++)
        case_from_sweep(reading, path, kind, &sweep, i);
}

static void cases_from_file(struct reading reading, const char *path)
{
    struct text contents = {0};
    struct error error;
    if (file_read(path, SCENARIO_MAX_MIB, &contents, &error))
        cases_from_document(reading, path, text_string(&contents), contents.length);
    else
        problems_add(reading.problems, (struct place){.source = path},
                     "cannot read the scenario: %s", error.message);
    text_free(&contents);
}

static const struct option *url_option(void)
{
    size_t index = 0;
    while (option_at(index)->type != TYPE_URL)
        index++;
    return option_at(index);
}

/* A search has one arm or two, as its URLs or its flags say. */
static enum command capacity_kind(const struct flags *flags)
{
    bool has_two = flags->operands.count > 1;
    for (size_t i = 0; i < flags->count; i++)
        has_two |= flags->items[i].option->only == FOR_COMPARE;
    return has_two ? COMMAND_COMPARE : COMMAND_RUN;
}

/* There is a URL for each arm, one for arms that are both started, or none. */
static void case_from_urls(struct reading reading)
{
    const struct strings *urls = &reading.flags->operands;
    enum command command = reading.invocation->command;
    enum command kind = command == COMMAND_CAPACITY ? capacity_kind(reading.flags) : command;
    struct draft draft = case_begin(reading, kind, command_name(command));
    draft.layer = LAYER_FLAG;
    struct arm *arms = draft.scenario->arms;
    for (size_t i = 0; urls->count > 0 && i < draft.scenario->arm_count; i++)
        draft_set_text(&draft, url_option(), &arms[i], urls->items[i % urls->count],
                       (struct place){.source = urls->count > 1 ? arms[i].name : NULL});
    case_finish(&draft, reading.flags);
    if (urls->count == 1 && draft.scenario->arm_count > 1 && !(arms[0].start && arms[1].start))
        problems_add(reading.problems, (struct place){0}, "%s", COMPARE_OPERANDS);
}

/* What is wrong with the number or kinds of operands, or NULL. */
static const char *operands_fault(enum command command, size_t count, size_t url_count)
{
    if (command == COMMAND_DEMO && count)
        return "demo takes flags only";
    if (command == COMMAND_CHECK && (!count || url_count))
        return "check takes scenario files";
    if (command == COMMAND_RUN && count > 1 && url_count)
        return url_count == 2 ? "run takes one URL; for two, use `abload compare`"
                              : "run takes one URL, or scenario files";
    if (command == COMMAND_CAPACITY && url_count && (url_count != count || count > ARMS_MAX))
        return "capacity takes one URL or two, or scenario files";
    if (command == COMMAND_COMPARE && url_count && (url_count != count || count > ARMS_MAX))
        return COMPARE_OPERANDS;
    return NULL;
}

/* Reports tell cases apart by name. */
static void names_settle(struct invocation *invocation)
{
    struct scenario *scenarios = invocation->scenarios;
    for (size_t i = 1; i < invocation->scenario_count; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(scenarios[earlier].name, scenarios[i].name) == 0)
                scenarios[i].name =
                    arena_format(&invocation->arena, "%s #%zu", scenarios[i].name, i + 1);
}

void cases_read(struct invocation *invocation, const struct flags *flags, struct problems *problems)
{
    struct reading reading = {invocation, flags, problems};
    const struct strings *operands = &flags->operands;
    size_t url_count = 0;
    for (size_t i = 0; i < operands->count; i++)
        url_count += operand_is_url(operands->items[i]);
    const char *fault = operands_fault(invocation->command, operands->count, url_count);
    if (fault)
        problems_add(problems, (struct place){0}, "%s", fault);
    else if (invocation->command == COMMAND_DEMO)
        cases_from_document(reading, "demo", demo, strlen(demo));
    else if (url_count == operands->count)
        case_from_urls(reading);
    else
        for (size_t i = 0; i < operands->count; i++)
            cases_from_file(reading, operands->items[i]);
    names_settle(invocation);
}

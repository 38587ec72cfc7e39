/* The commands that read stored results. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compare/result/record.h"
#include "compare/study/studies.h"
#include "driver/cli/commands.h"
#include "driver/cli/message.h"
#include "driver/cli/publish.h"
#include "scenarios/input/file.h"
#include "scenarios/reader/stored.h"

/* The load generator that printed this, or NULL. */
static const char *generator_recognise(const char *output)
{
    if (output[strspn(output, " \t\r\n")] == '{')
        return NULL;
    if (strstr(output, "Requests/sec:") || strstr(output, "Thread Stats"))
        return "wrk";
    return strstr(output, "finished in ") && strstr(output, "req/s") ? "h2load" : NULL;
}

/* A pipe has no size, and is refused once it has given too much. */
static bool size_check(const char *path, struct error *error)
{
    struct stat status;
    return stat(path, &status) != 0 || result_check_size((uint64_t)status.st_size, error);
}

/* The error names the file. */
static bool stored_load(struct result *result, const char *path, struct error *error)
{
    struct text contents = {0};
    bool is_read = size_check(path, error) &&
                   file_read(path, RESULT_BYTES_MAX >> 20, &contents, error) &&
                   studies_read_result(result, text_string(&contents), contents.length, error);
    const char *generator = is_read ? NULL : generator_recognise(text_string(&contents));
    if (generator)
        error_set(error,
                  "it is the output of %s, and there is no comparison across drivers: each has its "
                  "own cost, pacing, and idea of latency and success, so a difference would be the "
                  "drivers' as much as the servers'. Measure both servers with `abload compare`, "
                  "or each with `abload run --json FILE`",
                  generator);
    if (!is_read)
        error_prefix(error, "cannot read %s", path);
    text_free(&contents);
    return is_read;
}

static void labels_merge(struct pairs *labels, const struct pairs *given, struct arena *arena)
{
    struct pairs merged = {0};
    for (size_t i = 0; i < labels->count; i++)
        if (!pairs_find(given, labels->items[i].key))
            pairs_add(&merged, arena, labels->items[i].key, labels->items[i].value);
    for (size_t i = 0; i < given->count; i++)
        pairs_add(&merged, arena, given->items[i].key, given->items[i].value);
    *labels = merged;
}

/* Gives a result the labels of the command line, and returns what command_line_make() does. Only
 * these are masked: the rest was when it was stored. */
static const char *stored_annotate(const struct invocation *invocation, struct result *result)
{
    struct result given = {.labels = invocation->scenarios->labels};
    publish_redact(invocation, &given);
    labels_merge(&result->labels, &given.labels, &result->arena);
    for (size_t i = 0; i < result->case_count; i++)
        labels_merge(&result->cases[i].labels, &given.labels, &result->arena);
    const char *command_line = arena_string(&result->arena, given.command_line);
    result_free(&given);
    return command_line;
}

static int stored_publish(const struct invocation *invocation, const struct result *result)
{
    return publish_check(invocation) ? publish_result(invocation, result, -1) : EXIT_USAGE;
}

static bool rules_need_baseline(const struct rules *flagged)
{
    for (size_t i = 0; i < rules_count(flagged); i++)
        if (rules_at(flagged, i).gate.origin != GATE_DEFAULT)
            return true;
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
        if (flagged->may_differ[trait])
            return true;
    return false;
}

/* Gives a result the rules and labels of the command line. */
static bool report_apply_flags(const struct invocation *invocation, struct result *result,
                               const char *path, struct error *error)
{
    const struct rules *flagged = &invocation->scenarios->rules;
    if (result->cases->arm_count == 1 && rules_need_baseline(flagged))
        return error_set(error,
                         "%s holds one server, and --gate and --may-differ need a baseline: use "
                         "--limit, or `abload diff`",
                         path);
    const char *rule_flags = stored_annotate(invocation, result);
    if (!*rule_flags)
        return true;
    if (result->range.count || strcmp(result->command, "history") == 0)
        return error_set(error, "%s cannot be judged by other rules; give them to `abload %s`",
                         path, result->command);
    result->is_rejudged = true;
    for (size_t i = 0; i < result->case_count; i++)
        stored_amend_rules(&result->cases[i].rules, flagged);
    if (result->command_line)
        result->command_line =
            arena_format(&result->arena, "%s%s", result->command_line, rule_flags);
    return true;
}

/* Whether a case has the counter: one of that name, or with NULL any. */
static bool counter_is_stored(const char *counter, const char *case_name,
                              const struct result *stored, size_t count)
{
    for (const struct result *result = stored; result < stored + count; result++)
        for (const struct result_case *own = result->cases;
             own < result->cases + result->case_count; own++)
            if ((!case_name || strcmp(own->name, case_name) == 0) &&
                counters_find(&own->rules.counters, counter))
                return true;
    return false;
}

/* A rule must not pass for want of its counter. In a history, a result without it is a gap. */
static bool counter_is_known(const struct invocation *invocation, const char *counter,
                             const struct result *stored, struct error *error)
{
    size_t count = invocation->result_paths.count;
    if (!counter_is_stored(counter, NULL, stored, count))
        return stored_refuse_metric(counter, error);
    bool is_history = invocation->command == COMMAND_HISTORY;
    for (size_t k = 0; k < count; k++)
        for (size_t i = 0; i < stored[k].case_count; i++)
            if (!counter_is_stored(counter, stored[k].cases[i].name,
                                   is_history ? stored : &stored[k], is_history ? count : 1))
                return error_set(error, "%s did not measure the counter %s",
                                 invocation->result_paths.items[k], counter);
    return true;
}

/* Tells of every file that is not usable. `study` is NULL if they are not to be combined. */
static bool stored_load_all(const struct invocation *invocation, const struct study *study,
                            struct result *stored)
{
    const struct strings *paths = &invocation->result_paths;
    struct error error;
    bool are_usable = true;
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        if (!stored_load(&stored[i], path, &error) ||
            (study && !study->accept(&stored[i], path, &error)) ||
            (invocation->command == COMMAND_REPORT &&
             !report_apply_flags(invocation, &stored[i], path, &error))) {
            message_complain(invocation, &error);
            are_usable = false;
        }
    }
    const struct counters *flagged = &invocation->scenarios->rules.counters;
    for (size_t i = 0; are_usable && i < flagged->count; i++) {
        are_usable = counter_is_known(invocation, flagged->items[i].name, stored, &error);
        if (!are_usable)
            message_complain(invocation, &error);
    }
    return are_usable;
}

static int stored_combine(const struct invocation *invocation, const struct study *study,
                          const struct result *stored)
{
    struct result combined = {0};
    struct error error;
    int status = EXIT_USAGE;
    if (study->combine(&combined, stored, invocation, &error)) {
        const char *command_line = stored_annotate(invocation, &combined);
        combined.command_line = invocation->command == COMMAND_REPORT ? NULL : command_line;
        status = stored_publish(invocation, &combined);
    } else {
        message_complain(invocation, &error);
    }
    result_free(&combined);
    return status;
}

int command_stored(const struct invocation *invocation)
{
    size_t count = invocation->result_paths.count;
    bool is_alone = invocation->command == COMMAND_REPORT && count == 1;
    const struct study *study = is_alone ? NULL : studies_find(command_name(invocation->command));
    struct result *stored = memory_allocate(count, sizeof *stored);
    int status = EXIT_USAGE;
    if (stored_load_all(invocation, study, stored))
        status =
            study ? stored_combine(invocation, study, stored) : stored_publish(invocation, stored);
    for (size_t i = 0; i < count; i++)
        result_free(&stored[i]);
    free(stored);
    return status;
}

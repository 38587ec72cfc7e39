#include "driver/cli/stored.h"

#include <string.h>
#include <sys/stat.h>

#include "compare/result/record.h"
#include "driver/cli/commands.h"
#include "driver/cli/message.h"
#include "driver/cli/publish.h"
#include "scenarios/input/file.h"

/* The load generator that printed this, or NULL. */
static const char *driver_recognise(const char *output)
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

bool stored_load(const struct invocation *invocation, struct result *result, const char *path)
{
    struct text contents = {0};
    struct error error;
    bool is_read = size_check(path, &error) &&
                   file_read(path, RESULT_BYTES_MAX >> 20, &contents, &error) &&
                   result_read(result, text_string(&contents), contents.length, &error);
    const char *driver = is_read ? NULL : driver_recognise(text_string(&contents));
    if (driver)
        error_set(&error,
                  "it is the output of %s, and there is no comparison across drivers: each has its "
                  "own cost, pacing, and idea of latency and success, so a difference would be the "
                  "drivers' as much as the servers'. Measure both servers with `abload compare`, "
                  "or each with `abload run --json FILE`",
                  driver);
    if (!is_read) {
        error_prefix(&error, "cannot read %s", path);
        message_complain(invocation, &error);
    }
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

const char *stored_annotate(const struct invocation *invocation, struct result *result)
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

int stored_publish(const struct invocation *invocation, const struct result *result)
{
    if (!publish_check(invocation))
        return EXIT_USAGE;
    struct assessment assessment = assessment_make(result);
    bool is_written = publish_write(invocation, &assessment, false);
    is_written &= publish_write(invocation, &assessment, true);
    int status = publish_status(invocation, &assessment);
    assessment_free(&assessment);
    return status == EXIT_PASS && !is_written ? EXIT_INVALID : status;
}

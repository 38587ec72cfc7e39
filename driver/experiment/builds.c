#include "driver/experiment/builds.h"

#include <string.h>

#include "driver/os/affinity.h"
#include "driver/os/deadline.h"
#include "driver/server/server.h"

static bool string_equals(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) == 0 : one == other;
}

static bool env_is_within(const struct pairs *part, const struct pairs *whole)
{
    for (size_t i = 0; i < part->count; i++)
        if (!string_equals(part->items[i].value, pairs_find(whole, part->items[i].key)))
            return false;
    return true;
}

static bool build_serves(const struct build *build, const struct arm *arm)
{
    const struct arm *built = &build->arm;
    /* `make OUT=$ABLOAD_ARM` reads the same in both arms, but is two commands. */
    if (strstr(built->build, "ABLOAD_ARM") && !string_equals(built->name, arm->name))
        return false;
    return string_equals(built->build, arm->build) && string_equals(built->cwd, arm->cwd) &&
           env_is_within(&built->env, &arm->env) && env_is_within(&arm->env, &built->env);
}

const struct build *builds_find(const struct builds *builds, const struct arm *arm)
{
    for (size_t i = 0; i < builds->count; i++)
        if (build_serves(&builds->items[i], arm))
            return &builds->items[i];
    return NULL;
}

static struct build build_run(const struct arm *arm, uint64_t timeout_ns, int stop_descriptor,
                              struct arena *arena)
{
    struct build build = {.arm = *arm};
    struct cpus cpus = {0};
    affinity_add(0, &cpus);
    struct shell_command command =
        shell_command_for_arm(arm->build, arm, arm->url.port, 0, &cpus, NULL, arena);
    struct error how;
    struct server *job = server_start_job(&command, &how);
    if (!job || !server_await_job(job, timeout_ns, stop_descriptor, &how)) {
        struct text output = {0};
        if (job)
            server_log_tail(job, &output);
        build.failure = arena_format(arena, "its `build` %s", how.message);
        build.output = arena_string(arena, output.bytes);
        text_free(&output);
    }
    /* A build tool's daemon would compete with the servers. */
    server_stop(job);
    return build;
}

void builds_run(struct builds *builds, const struct scenario *scenario, int stop_descriptor,
                const struct observer *observer)
{
    for (size_t i = 0; i < scenario->arm_count && !deadline_wait(stop_descriptor, POLLIN, 0); i++) {
        const struct arm *arm = &scenario->arms[i];
        if (!arm->build || builds_find(builds, arm))
            continue;
        if (observer->on_build)
            observer->on_build(arm);
        builds->items =
            arena_extend(&builds->arena, builds->items, builds->count, sizeof *builds->items);
        builds->items[builds->count++] =
            build_run(arm, scenario->build_timeout_ns, stop_descriptor, &builds->arena);
    }
}

void builds_free(struct builds *builds)
{
    arena_free(&builds->arena);
    *builds = (struct builds){0};
}

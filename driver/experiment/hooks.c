#include "driver/experiment/hooks.h"

#include <stdlib.h>

#include "driver/experiment/launch.h"
#include "driver/load/clock.h"

#define AFTER_STOP_TIMEOUT_NS (5 * NS_PER_S)

static const char *const HOOK_NAMES[HOOK_COUNT] = {
    [HOOK_BEFORE_ROUND] = "before_round",
    [HOOK_AFTER_ROUND] = "after_round",
    [HOOK_BEFORE_PHASE] = "before_phase",
    [HOOK_AFTER_PHASE] = "after_phase",
};

static struct shell_command hook_command(const struct stage *stage, size_t arm, enum hook hook,
                                         enum phase phase, struct arena *arena)
{
    const struct scenario *scenario = stage->scenario;
    const struct contender *contender = &stage->contenders[arm];
    struct cpus server_cpus = launch_cpus(stage);
    struct shell_command command = shell_command_for_arm(
        scenario->hooks.commands[hook], &scenario->arms[arm], contender->port, stage->round_number,
        &server_cpus, contender->server ? server_folder(contender->server) : NULL, arena);
    command.cwd = scenario->hooks.cwd;
    command.cpus = stage->pinning.usable;
    if (phase != PHASE_COUNT) {
        pid_t pid = launch_find_serving(stage, arm);
        pairs_add(&command.env, arena, "ABLOAD_PHASE", phase_name(phase));
        pairs_add(&command.env, arena, "ABLOAD_PID", pid ? arena_format(arena, "%d", pid) : "");
    }
    return command;
}

/* `job` is NULL if the hook could not be started. */
static void hook_record_failure(struct stage *stage, size_t arm, enum hook hook,
                                const struct server *job, const struct error *how)
{
    struct result_case *record = stage->record;
    struct text output = {0}, message = {0};
    if (job)
        server_log_tail(job, &output);
    text_format(&message, "the %s hook of the %s %s", HOOK_NAMES[hook],
                stage->scenario->arms[arm].name, how->message);
    /* What went wrong first is the cause: a hook that trips over a crash must not hide it. */
    if (record->ending == ENDING_FAILED || record->ending == ENDING_INTERRUPTED ||
        stage_has_a_fate(stage)) {
        if (output.length > 0)
            text_format(&message, ":\n%.*s", (int)output.length - 1, output.bytes);
        stage_warn(stage, message.bytes);
    } else {
        record->ending = ENDING_FAILED;
        record->failure = arena_string(stage->arena, message.bytes);
        record->failed_hook = HOOK_NAMES[hook];
        record->hook_output = arena_string(stage->arena, output.bytes);
    }
    text_free(&output);
    text_free(&message);
}

/* Keeps the job for the sake of what it left running, and lets go of those with nothing left. */
static void hooks_keep(struct stage *stage, struct server *job)
{
    size_t kept = 0;
    for (size_t i = 0; i < stage->hook_job_count; i++) {
        struct error how;
        if (server_exited(stage->hook_jobs[i], &how))
            server_stop(stage->hook_jobs[i]);
        else
            stage->hook_jobs[kept++] = stage->hook_jobs[i];
    }
    stage->hook_jobs = (struct server **)memory_resize((void *)stage->hook_jobs, kept + 1,
                                                       sizeof(struct server *));
    stage->hook_jobs[kept] = job;
    stage->hook_job_count = kept + 1;
}

/* Notes a stop or a crash, which a failure may be due to. Running out of time is no such cause. */
static void hook_notice_trouble(struct stage *stage)
{
    enum ending ending = stage->record->ending;
    if (!stage_may_go_on(stage) && stage->record->ending == ENDING_MAX_TIME)
        stage->record->ending = ending;
}

static bool hook_run(struct stage *stage, size_t arm, enum hook hook, enum phase phase)
{
    struct error how;
    if (hook == HOOK_BEFORE_ROUND && !launch_choose_port(stage, arm, &how))
        return stage_fail(stage, &how);
    stage_wake(stage, arm);
    bool is_stopped = stage_await_stop(stage, 0);
    uint64_t timeout_ns = stage->scenario->hooks.timeout_ns;
    if (is_stopped)
        timeout_ns = least(timeout_ns, AFTER_STOP_TIMEOUT_NS);
    struct arena arena = {0};
    struct shell_command command = hook_command(stage, arm, hook, phase, &arena);
    struct server *job = server_start_job(&command, &how);
    arena_free(&arena);
    if (job && server_await_job(job, timeout_ns, is_stopped ? -1 : stage->stop_descriptor, &how)) {
        hooks_keep(stage, job);
        return true;
    }
    hook_notice_trouble(stage);
    hook_record_failure(stage, arm, hook, job, &how);
    server_stop(job);
    return false;
}

bool hooks_run(struct stage *stage, const struct cast *cast, enum hook hook, enum phase phase)
{
    if (!stage->scenario->hooks.commands[hook])
        return true;
    bool cleans_up = hook == HOOK_AFTER_ROUND || hook == HOOK_AFTER_PHASE;
    bool goes_on = true;
    for (size_t i = 0; i < cast->count; i++) {
        if (!cleans_up && !(goes_on && stage_may_go_on(stage)))
            return false;
        goes_on &= hook_run(stage, cast->arms[i], hook, phase);
    }
    return goes_on;
}

void hooks_close(struct stage *stage)
{
    for (size_t i = 0; i < stage->hook_job_count; i++)
        server_stop(stage->hook_jobs[i]);
    free((void *)stage->hook_jobs);
    stage->hook_jobs = NULL;
    stage->hook_job_count = 0;
}

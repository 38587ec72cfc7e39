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

static struct shell_command hook_command(const struct testbed *testbed, size_t arm, enum hook hook,
                                         enum phase phase, struct arena *arena)
{
    const struct scenario *scenario = testbed->scenario;
    const struct contender *contender = &testbed->contenders[arm];
    struct cpus server_cpus = launch_cpus(testbed);
    struct shell_command command =
        shell_command_for_arm(scenario->hooks.commands[hook], &scenario->arms[arm], contender->port,
                              testbed->round_number, &server_cpus,
                              contender->server ? server_folder(contender->server) : NULL, arena);
    command.cwd = scenario->hooks.cwd;
    command.cpus = testbed->pinning.usable;
    if (phase != PHASE_COUNT) {
        pid_t pid = launch_find_serving(testbed, arm);
        pairs_add(&command.env, arena, "ABLOAD_PHASE", phase_name(phase));
        pairs_add(&command.env, arena, "ABLOAD_PID", pid ? arena_format(arena, "%d", pid) : "");
    }
    return command;
}

/* `job` is NULL if the hook could not be started. */
static void hook_record_failure(struct testbed *testbed, size_t arm, enum hook hook,
                                const struct server *job, const struct error *how)
{
    struct result_case *record = testbed->record;
    struct text output = {0}, message = {0};
    if (job)
        server_log_tail(job, &output);
    text_format(&message, "the %s hook of the %s %s", HOOK_NAMES[hook],
                testbed->scenario->arms[arm].name, how->message);
    /* What went wrong first is the cause: a hook that trips over a crash must not hide it. */
    if (record->ending == ENDING_FAILED || record->ending == ENDING_INTERRUPTED ||
        testbed_has_a_fate(testbed)) {
        if (output.length > 0)
            text_format(&message, ":\n%.*s", (int)output.length - 1, output.bytes);
        testbed_warn(testbed, message.bytes);
    } else {
        record->ending = ENDING_FAILED;
        record->failure = arena_string(testbed->arena, message.bytes);
        record->failed_hook = HOOK_NAMES[hook];
        record->hook_output = arena_string(testbed->arena, output.bytes);
    }
    text_free(&output);
    text_free(&message);
}

/* Keeps the job for the sake of what it left running, and lets go of those with nothing left. */
static void hooks_keep(struct testbed *testbed, struct server *job)
{
    size_t kept = 0;
    for (size_t i = 0; i < testbed->hook_job_count; i++) {
        struct error how;
        if (server_exited(testbed->hook_jobs[i], &how))
            server_stop(testbed->hook_jobs[i]);
        else
            testbed->hook_jobs[kept++] = testbed->hook_jobs[i];
    }
    testbed->hook_jobs = (struct server **)memory_resize((void *)testbed->hook_jobs, kept + 1,
                                                         sizeof(struct server *));
    testbed->hook_jobs[kept] = job;
    testbed->hook_job_count = kept + 1;
}

/* Notes a stop or a crash, which a failure may be due to. Running out of time is no such cause. */
static void hook_notice_trouble(struct testbed *testbed)
{
    enum ending ending = testbed->record->ending;
    if (!testbed_may_go_on(testbed) && testbed->record->ending == ENDING_MAX_TIME)
        testbed->record->ending = ending;
}

static bool hook_run(struct testbed *testbed, size_t arm, enum hook hook, enum phase phase)
{
    struct error how;
    if (hook == HOOK_BEFORE_ROUND && !launch_choose_port(testbed, arm, &how))
        return testbed_fail(testbed, &how);
    testbed_wake(testbed, arm);
    bool is_stopped = testbed_await_stop(testbed, 0);
    uint64_t timeout_ns = testbed->scenario->hooks.timeout_ns;
    if (is_stopped)
        timeout_ns = least(timeout_ns, AFTER_STOP_TIMEOUT_NS);
    struct arena arena = {0};
    struct shell_command command = hook_command(testbed, arm, hook, phase, &arena);
    struct server *job = server_start_job(&command, &how);
    arena_free(&arena);
    if (job &&
        server_await_job(job, timeout_ns, is_stopped ? -1 : testbed->stop_descriptor, &how)) {
        hooks_keep(testbed, job);
        return true;
    }
    hook_notice_trouble(testbed);
    hook_record_failure(testbed, arm, hook, job, &how);
    server_stop(job);
    return false;
}

bool hooks_run(struct testbed *testbed, const struct cast *cast, enum hook hook, enum phase phase)
{
    if (!testbed->scenario->hooks.commands[hook])
        return true;
    bool cleans_up = hook == HOOK_AFTER_ROUND || hook == HOOK_AFTER_PHASE;
    bool goes_on = true;
    for (size_t i = 0; i < cast->count; i++) {
        if (!cleans_up && !(goes_on && testbed_may_go_on(testbed)))
            return false;
        goes_on &= hook_run(testbed, cast->arms[i], hook, phase);
    }
    return goes_on;
}

void hooks_close(struct testbed *testbed)
{
    for (size_t i = 0; i < testbed->hook_job_count; i++)
        server_stop(testbed->hook_jobs[i]);
    free((void *)testbed->hook_jobs);
    testbed->hook_jobs = NULL;
    testbed->hook_job_count = 0;
}

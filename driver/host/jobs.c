#include "driver/host/jobs.h"

#include <stdlib.h>

#include "driver/host/launch.h"
#include "driver/host/metering.h"

#define AFTER_STOP_TIMEOUT_NS (5 * NS_PER_S)

static struct shell_command jobs_command(struct local_host *local, size_t arm,
                                         struct hook_call call, struct arena *arena)
{
    const struct scenario *scenario = local->scenario;
    const struct local_server *own = &local->servers[arm];
    struct cpus server_cpus = local_server_cpus(local);
    struct shell_command command = shell_command_for_arm(
        scenario->hooks.commands[call.hook], &scenario->arms[arm], own->port, call.round,
        &server_cpus, own->server ? server_folder(own->server) : NULL, arena);
    command.cwd = scenario->hooks.cwd;
    command.cpus = local->pinning.usable;
    if (call.phase != PHASE_COUNT) {
        pid_t pid = metering_find_serving(local, arm);
        pairs_add(&command.env, arena, "ABLOAD_PHASE", phase_name(call.phase));
        pairs_add(&command.env, arena, "ABLOAD_PID", pid ? arena_format(arena, "%d", pid) : "");
    }
    return command;
}

/* Keeps the job for the sake of what it left running, and lets go of those with nothing left. */
static void jobs_keep(struct local_host *local, struct server *job)
{
    size_t kept = 0;
    for (size_t i = 0; i < local->hook_job_count; i++) {
        struct error how;
        if (server_exited(local->hook_jobs[i], &how))
            server_stop(local->hook_jobs[i]);
        else
            local->hook_jobs[kept++] = local->hook_jobs[i];
    }
    local->hook_jobs = (struct server **)memory_resize((void *)local->hook_jobs, kept + 1,
                                                       sizeof(struct server *));
    local->hook_jobs[kept] = job;
    local->hook_job_count = kept + 1;
}

bool jobs_run_hook(struct server_host *host, size_t arm, struct hook_call call, struct error *how,
                   struct text *output)
{
    struct local_host *local = local_of(host);
    local->round = call.round;
    if (call.hook == HOOK_BEFORE_ROUND && !launch_choose_port(local, arm, how))
        return false;
    bool is_stopped = local_await_stop(host, 0);
    uint64_t timeout_ns =
        least(local->scenario->hooks.timeout_ns, is_stopped ? AFTER_STOP_TIMEOUT_NS : NEVER);
    struct arena arena = {0};
    struct shell_command command = jobs_command(local, arm, call, &arena);
    struct server *job = server_start_job(&command, how);
    arena_free(&arena);
    if (job &&
        server_await_job(job, timeout_ns, is_stopped ? -1 : local->spec.stop_descriptor, how)) {
        jobs_keep(local, job);
        return true;
    }
    if (job)
        server_log_tail(job, output);
    server_stop(job);
    return false;
}

void jobs_close(struct local_host *local)
{
    for (size_t i = 0; i < local->hook_job_count; i++)
        server_stop(local->hook_jobs[i]);
    free((void *)local->hook_jobs);
}

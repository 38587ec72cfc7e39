/* abload-fixture: starts the workers, waits for a signal, and writes the final counts. The main
 * thread never serves, so it ends the program promptly however busy or stalled the workers are. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench-fixtures/server/clock.h"
#include "bench-fixtures/server/listener.h"
#include "bench-fixtures/server/tls.h"
#include "bench-fixtures/server/work.h"
#include "bench-fixtures/server/worker.h"

#define EXIT_USAGE 2

struct fixture {
    struct fixture_options options;
    struct behaviour *behaviour;
    SSL_CTX *tls;
    int stats_fd;
    uint16_t port;
    int listeners[PROCESSES_MAX * THREADS_MAX];
    pid_t children[PROCESSES_MAX];
    size_t child_count;
    sigset_t awaited;
};

static int failure_report(const struct error *error, int status)
{
    fprintf(stderr, "abload-fixture: %s\n", error->message);
    return status;
}

static void signals_block(struct fixture *fixture)
{
    signal(SIGPIPE, SIG_IGN);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP}, NULL);
    sigemptyset(&fixture->awaited);
    sigaddset(&fixture->awaited, SIGTERM);
    sigaddset(&fixture->awaited, SIGINT);
    if (fixture->options.processes > 1)
        sigaddset(&fixture->awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &fixture->awaited, NULL);
}

static bool fixture_prepare(struct fixture *fixture, struct error *error)
{
    const struct fixture_options *options = &fixture->options;
    if (options->stats_path) {
        fixture->stats_fd = open(options->stats_path, O_WRONLY | O_APPEND | O_CREAT, 0666);
        if (fixture->stats_fd < 0)
            return error_set(error, "cannot open %s: %s", options->stats_path, strerror(errno));
    }
    if (options->tls) {
        fixture->tls = fixture_tls_create(options->cert_path, options->key_path, error);
        if (!fixture->tls)
            return false;
    }
    if (options->start_delay_ns)
        clock_sleep_until(clock_now_ns() + options->start_delay_ns);
    work_run(options->start_work);
    fixture->behaviour = behaviour_create(options);
    if (!fixture->behaviour)
        return error_set(error, "cannot map shared memory: %s", strerror(errno));
    stats_add_process(&fixture->behaviour->stats, getpid());
    signals_block(fixture);
    descriptors_reserve();
    fixture->port = (uint16_t)options->port;
    return listeners_open(options->host, &fixture->port, fixture->listeners,
                          options->processes * options->threads, error);
}

static bool threads_start(const struct fixture *fixture, size_t process_index, struct error *error)
{
    const struct fixture_options *options = &fixture->options;
    const int *listeners = fixture->listeners + process_index * options->threads;
    for (size_t i = 0; i < options->threads; i++)
        if (!worker_start(fixture->behaviour, fixture->tls, listeners[i], error))
            return false;
    if (options->defer_work <= 0)
        return true;
    pthread_t thread;
    int cause = pthread_create(&thread, NULL, behaviour_run_deferred, fixture->behaviour);
    return !cause || error_set(error, "cannot start a thread: %s", strerror(cause));
}

/* A child keeps the signals blocked: its parent ends it, in order or by dying. */
static _Noreturn void child_run(const struct fixture *fixture, pid_t parent)
{
    struct error error;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    descriptors_reserve();
    if (!threads_start(fixture, fixture->child_count, &error))
        _exit(failure_report(&error, EXIT_FAILURE));
    for (;;)
        pause();
}

static bool fixture_start(struct fixture *fixture, struct error *error)
{
    if (fixture->options.processes == 1)
        return threads_start(fixture, 0, error);
    pid_t parent = getpid();
    while (fixture->child_count < fixture->options.processes) {
        pid_t child = fork();
        if (child < 0)
            return error_set(error, "cannot fork: %s", strerror(errno));
        if (child == 0)
            child_run(fixture, parent);
        fixture->children[fixture->child_count++] = child;
        stats_add_process(&fixture->behaviour->stats, child);
    }
    return true;
}

static void address_announce(const struct fixture *fixture)
{
    bool is_v6 = strchr(fixture->options.host, ':') != NULL;
    printf("listening on %s://%s%s%s:%d/\n", fixture->tls ? "https" : "http", is_v6 ? "[" : "",
           fixture->options.host, is_v6 ? "]" : "", fixture->port);
    fflush(stdout);
}

/* One write, so that servers that share the file never mix their lines. */
static bool stats_write(const struct fixture *fixture, struct error *error)
{
    if (!fixture->options.stats_path)
        return true;
    struct text line = {0};
    stats_format(&fixture->behaviour->stats, true, &line);
    bool written = write(fixture->stats_fd, line.bytes, line.length) == (ssize_t)line.length;
    if (!written)
        error_set(error, "cannot write %s: %s", fixture->options.stats_path, strerror(errno));
    text_free(&line);
    return written;
}

static bool fixture_run(struct fixture *fixture, struct error *error)
{
    if (!fixture_start(fixture, error))
        return false;
    address_announce(fixture);
    int received = 0;
    sigwait(&fixture->awaited, &received);
    if (received == SIGCHLD)
        return error_set(error, "a serving process died");
    return stats_write(fixture, error);
}

static void children_stop(const struct fixture *fixture)
{
    for (size_t i = 0; i < fixture->child_count; i++)
        kill(fixture->children[i], SIGKILL);
    for (size_t i = 0; i < fixture->child_count; i++)
        waitpid(fixture->children[i], NULL, 0);
}

int main(int argc, char **argv)
{
    struct fixture fixture = {0};
    struct error error;
    if (!fixture_options_parse(&fixture.options, argc, argv, &error))
        return failure_report(&error, EXIT_USAGE);
    if (fixture.options.help) {
        fixture_options_print_help();
        return EXIT_SUCCESS;
    }
    if (fixture.options.version) {
        puts("abload-fixture " ABLOAD_VERSION);
        return EXIT_SUCCESS;
    }
    bool succeeded = fixture_prepare(&fixture, &error) && fixture_run(&fixture, &error);
    children_stop(&fixture);
    /* Exit handlers would tear OpenSSL down under workers that are still running. */
    _exit(succeeded ? EXIT_SUCCESS : failure_report(&error, EXIT_FAILURE));
}

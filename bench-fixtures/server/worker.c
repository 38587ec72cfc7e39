#include "bench-fixtures/server/worker.h"

#include <pthread.h>

#include "bench-fixtures/server/connection.h"
#include "bench-fixtures/server/listener.h"
#include "scenarios/base/memory.h"

static void on_connection(uv_stream_t *listener, int status)
{
    if (status == 0)
        connection_accept(listener->data);
}

/* Nobody knows which request is the last, and reading the CPU clock is a system call, so it is
 * read once per turn of the loop. */
static void on_batch_done(uv_check_t *check)
{
    struct worker *worker = check->data;
    if (worker->has_served)
        stats_mark_serving(&worker->behaviour->stats);
    worker->has_served = false;
}

static void *worker_run(void *argument)
{
    struct worker *worker = argument;
    uv_run_mode mode = worker->behaviour->options.busy_poll ? UV_RUN_NOWAIT : UV_RUN_DEFAULT;
    while (uv_run(&worker->loop, mode))
        continue;
    return NULL;
}

static int worker_prepare(struct worker *worker, int listener_fd)
{
    worker->listener.data = worker;
    worker->after_batch.data = worker;
    int status = uv_loop_init(&worker->loop);
    if (!status)
        status = alarms_start(&worker->alarms, &worker->loop, connection_wake);
    if (!status)
        status = uv_tcp_init(&worker->loop, &worker->listener);
    if (!status)
        status = uv_tcp_open(&worker->listener, listener_fd);
    if (!status)
        status = uv_listen((uv_stream_t *)&worker->listener, LISTENER_BACKLOG, on_connection);
    if (!status)
        status = uv_check_init(&worker->loop, &worker->after_batch);
    if (!status && worker->behaviour->options.stats_path)
        status = uv_check_start(&worker->after_batch, on_batch_done);
    return status;
}

bool worker_start(struct behaviour *behaviour, SSL_CTX *tls, int listener_fd, struct error *error)
{
    struct worker *worker = memory_allocate(1, sizeof *worker);
    worker->behaviour = behaviour;
    worker->tls = tls;
    pthread_t thread;
    int status = worker_prepare(worker, listener_fd);
    if (!status)
        status = uv_translate_sys_error(pthread_create(&thread, NULL, worker_run, worker));
    return !status || error_set(error, "cannot start a worker: %s", uv_strerror(status));
}

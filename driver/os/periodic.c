#include "driver/os/periodic.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <uv.h>

#include "driver/os/deadline.h"
#include "scenarios/base/memory.h"

struct periodic {
    periodic_task *task;
    void *context;
    uint64_t wait_ns;
    int stop_descriptor;
    uv_thread_t thread;
};

static void periodic_run(void *argument)
{
    struct periodic *periodic = argument;
    while (periodic->wait_ns > 0 &&
           !deadline_wait(periodic->stop_descriptor, POLLIN, deadline_after(periodic->wait_ns)))
        periodic->wait_ns = periodic->task(periodic->context);
}

struct periodic *periodic_start(periodic_task *task, void *context, uint64_t wait_ns)
{
    int stop_descriptor = eventfd(0, EFD_CLOEXEC);
    if (stop_descriptor < 0)
        return NULL;
    struct periodic *periodic = memory_allocate(1, sizeof *periodic);
    *periodic = (struct periodic){
        .task = task, .context = context, .wait_ns = wait_ns, .stop_descriptor = stop_descriptor};
    if (uv_thread_create(&periodic->thread, periodic_run, periodic) == 0)
        return periodic;
    close(stop_descriptor);
    free(periodic);
    return NULL;
}

void periodic_stop(struct periodic *periodic)
{
    if (!periodic)
        return;
    eventfd_write(periodic->stop_descriptor, 1);
    uv_thread_join(&periodic->thread);
    close(periodic->stop_descriptor);
    free(periodic);
}

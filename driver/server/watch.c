#include "driver/server/watch.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "driver/server/deadline.h"
#include "scenarios/base/memory.h"

struct watch {
    watch_look *look;
    void *context;
    uint64_t wait_ns;
    int stop_descriptor;
    pthread_t thread;
};

static void *watch_run(void *argument)
{
    struct watch *watch = argument;
    while (watch->wait_ns > 0 &&
           !deadline_wait(watch->stop_descriptor, POLLIN, deadline_after(watch->wait_ns)))
        watch->wait_ns = watch->look(watch->context);
    return NULL;
}

struct watch *watch_start(watch_look *look, void *context, uint64_t wait_ns)
{
    int stop_descriptor = eventfd(0, EFD_CLOEXEC);
    if (stop_descriptor < 0)
        return NULL;
    struct watch *watch = memory_allocate(1, sizeof *watch);
    *watch = (struct watch){
        .look = look, .context = context, .wait_ns = wait_ns, .stop_descriptor = stop_descriptor};
    if (pthread_create(&watch->thread, NULL, watch_run, watch) == 0)
        return watch;
    close(stop_descriptor);
    free(watch);
    return NULL;
}

void watch_stop(struct watch *watch)
{
    if (!watch)
        return;
    eventfd_write(watch->stop_descriptor, 1);
    pthread_join(watch->thread, NULL);
    close(watch->stop_descriptor);
    free(watch);
}

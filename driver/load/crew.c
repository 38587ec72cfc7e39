#include "driver/load/crew.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "driver/load/thread.h"

/* Each is allocated apart, so that no two threads write to one cache line. */
struct hand {
    struct crew *crew;
    pthread_t thread;
    bool has_thread;
    uv_async_t bell;
    atomic_bool has_task;
    struct worker worker;
};

struct crew {
    uint32_t count;
    crew_task *task; /* NULL tells the threads to end */
    const void *argument;
    sem_t done;
    cpu_set_t callers_affinity;
    struct hand *hands[];
};

static void *crew_thread(void *argument)
{
    struct hand *hand = argument;
    struct crew *crew = hand->crew;
    worker_enter_thread(&hand->worker);
    for (;;) {
        while (!atomic_exchange(&hand->has_task, false))
            uv_run(&hand->worker.desk.loop, UV_RUN_ONCE);
        if (!crew->task)
            return NULL;
        crew->task(&hand->worker, crew->argument);
        sem_post(&crew->done);
    }
}

static int crew_hire(struct crew *crew, const struct load_shared *shared)
{
    uint32_t position = crew->count++;
    struct hand *hand = crew->hands[position] = memory_allocate(1, sizeof *hand);
    hand->crew = crew;
    int code = worker_init(&hand->worker, shared, position);
    if (code != 0 || position == 0)
        return code;
    code = -uv_async_init(&hand->worker.desk.loop, &hand->bell, NULL);
    if (code == 0)
        code = pthread_create(&hand->thread, NULL, crew_thread, hand);
    hand->has_thread = code == 0;
    return code;
}

struct crew *crew_create(const struct load_shared *shared, struct error *error)
{
    uint32_t threads = shared->setup.threads;
    struct crew *crew = memory_allocate(1, sizeof *crew + threads * sizeof crew->hands[0]);
    sem_init(&crew->done, 0, 0);
    crew->callers_affinity = thread_affinity();
    while (crew->count < threads) {
        int code = crew_hire(crew, shared);
        if (code != 0) {
            error_set(error, "cannot start %u driver threads: %s", threads, strerror(code));
            crew_destroy(crew);
            return NULL;
        }
    }
    /* Last, since new threads would inherit its CPU. */
    worker_enter_thread(crew_worker(crew, 0));
    return crew;
}

static void crew_ring(struct crew *crew, crew_task *task, const void *argument)
{
    crew->task = task;
    crew->argument = argument;
    for (uint32_t i = 0; i < crew->count; i++) {
        if (crew->hands[i]->has_thread) {
            atomic_store(&crew->hands[i]->has_task, true);
            uv_async_send(&crew->hands[i]->bell);
        }
    }
}

void crew_run(struct crew *crew, crew_task *task, const void *argument)
{
    crew_ring(crew, task, argument);
    task(crew_worker(crew, 0), argument);
    for (uint32_t done = 1; done < crew->count;)
        done += sem_wait(&crew->done) == 0;
}

void crew_destroy(struct crew *crew)
{
    crew_ring(crew, NULL, NULL);
    for (uint32_t i = 0; i < crew->count; i++) {
        struct hand *hand = crew->hands[i];
        if (hand->has_thread)
            pthread_join(hand->thread, NULL);
        worker_free(&hand->worker);
        free(hand);
    }
    thread_restore(&crew->callers_affinity);
    sem_destroy(&crew->done);
    free(crew);
}

struct worker *crew_worker(struct crew *crew, uint32_t position)
{
    return &crew->hands[position]->worker;
}

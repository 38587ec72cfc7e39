#include "driver/load/thread_pool.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "driver/os/affinity.h"

/* Each is allocated apart, so that no two threads write to one cache line. */
struct pool_thread {
    struct thread_pool *thread_pool;
    pthread_t id;
    bool has_thread;
    uv_async_t wake_up;
    atomic_bool has_task;
    struct worker worker;
};

struct thread_pool {
    uint32_t count;
    thread_pool_task *task; /* NULL tells the threads to end */
    const void *argument;
    sem_t done;
    struct cpus callers_affinity;
    struct pool_thread *threads[];
};

static void *thread_pool_loop(void *argument)
{
    struct pool_thread *thread = argument;
    struct thread_pool *thread_pool = thread->thread_pool;
    worker_enter_thread(&thread->worker);
    for (;;) {
        while (!atomic_exchange(&thread->has_task, false))
            uv_run(&thread->worker.context.loop, UV_RUN_ONCE);
        if (!thread_pool->task)
            return NULL;
        thread_pool->task(&thread->worker, thread_pool->argument);
        sem_post(&thread_pool->done);
    }
}

static int thread_pool_add(struct thread_pool *thread_pool, const struct load_shared *shared)
{
    uint32_t position = thread_pool->count++;
    struct pool_thread *thread = thread_pool->threads[position] =
        memory_allocate(1, sizeof *thread);
    thread->thread_pool = thread_pool;
    int code = worker_init(&thread->worker, shared, position);
    if (code != 0 || position == 0)
        return code;
    code = -uv_async_init(&thread->worker.context.loop, &thread->wake_up, NULL);
    if (code == 0)
        code = pthread_create(&thread->id, NULL, thread_pool_loop, thread);
    thread->has_thread = code == 0;
    return code;
}

struct thread_pool *thread_pool_create(const struct load_shared *shared, struct error *error)
{
    uint32_t count = shared->spec.threads;
    struct thread_pool *thread_pool =
        memory_allocate(1, sizeof *thread_pool + count * sizeof thread_pool->threads[0]);
    sem_init(&thread_pool->done, 0, 0);
    thread_pool->callers_affinity = affinity_own();
    while (thread_pool->count < count) {
        int code = thread_pool_add(thread_pool, shared);
        if (code != 0) {
            error_set(error, "cannot start %u driver threads: %s", count, strerror(code));
            thread_pool_destroy(thread_pool);
            return NULL;
        }
    }
    /* Last, since new threads would inherit its CPU. */
    worker_enter_thread(thread_pool_worker(thread_pool, 0));
    return thread_pool;
}

static void thread_pool_wake(struct thread_pool *thread_pool, thread_pool_task *task,
                             const void *argument)
{
    thread_pool->task = task;
    thread_pool->argument = argument;
    for (uint32_t i = 0; i < thread_pool->count; i++) {
        if (thread_pool->threads[i]->has_thread) {
            atomic_store(&thread_pool->threads[i]->has_task, true);
            uv_async_send(&thread_pool->threads[i]->wake_up);
        }
    }
}

void thread_pool_run(struct thread_pool *thread_pool, thread_pool_task *task, const void *argument)
{
    thread_pool_wake(thread_pool, task, argument);
    task(thread_pool_worker(thread_pool, 0), argument);
    for (uint32_t done = 1; done < thread_pool->count;)
        done += sem_wait(&thread_pool->done) == 0;
}

void thread_pool_destroy(struct thread_pool *thread_pool)
{
    thread_pool_wake(thread_pool, NULL, NULL);
    for (uint32_t i = 0; i < thread_pool->count; i++) {
        struct pool_thread *thread = thread_pool->threads[i];
        if (thread->has_thread)
            pthread_join(thread->id, NULL);
        worker_free(&thread->worker);
        free(thread);
    }
    affinity_set(0, &thread_pool->callers_affinity);
    sem_destroy(&thread_pool->done);
    free(thread_pool);
}

struct worker *thread_pool_worker(struct thread_pool *thread_pool, uint32_t position)
{
    return &thread_pool->threads[position]->worker;
}

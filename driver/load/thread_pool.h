/* The worker threads. The caller is the first of them. */
#pragma once

#include "driver/load/worker.h"

struct thread_pool;

struct thread_pool *thread_pool_create(const struct load_shared *shared, struct error *error);
void thread_pool_destroy(struct thread_pool *thread_pool);

typedef void thread_pool_task(struct worker *worker, const void *argument);

/* Runs the task on every worker at once, and returns when all are done. */
void thread_pool_run(struct thread_pool *thread_pool, thread_pool_task *task, const void *argument);

/* A worker's loop runs between tasks too, so only what a task left for the caller may be read. */
struct worker *thread_pool_worker(struct thread_pool *thread_pool, uint32_t position);

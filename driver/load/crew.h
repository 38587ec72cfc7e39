/* The worker threads. The caller is the first of them. */
#pragma once

#include "driver/load/worker.h"

struct crew;

struct crew *crew_create(const struct load_shared *shared, struct error *error);
void crew_destroy(struct crew *crew);

typedef void crew_task(struct worker *worker, const void *argument);

/* Runs the task on every worker at once, and returns when all are done. */
void crew_run(struct crew *crew, crew_task *task, const void *argument);

/* A worker's loop runs between tasks too, so only what a task left for the caller may be read. */
struct worker *crew_worker(struct crew *crew, uint32_t position);

/* Calls a function again and again, from a thread of its own. */
#pragma once

#include <stdint.h>

/* Returns how long to wait before it is called again, or 0 for never. */
typedef uint64_t periodic_task(void *context);

struct periodic;

/* The first call comes after `wait_ns`, which is above 0. NULL if no thread can be made. */
struct periodic *periodic_start(periodic_task *task, void *context, uint64_t wait_ns);

/* Waits for a call that is under way, and frees `periodic`. NULL is allowed. */
void periodic_stop(struct periodic *periodic);

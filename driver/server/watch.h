/* Looks at a server from a thread of its own, for what shows only while the server is under load.
 */
#pragma once

#include <stdint.h>

/* Returns how long to wait before it is called again, or 0 if it has seen enough. */
typedef uint64_t watch_look(void *context);

struct watch;

/* The first look comes after `wait_ns`. NULL if no thread can be made. */
struct watch *watch_start(watch_look *look, void *context, uint64_t wait_ns);

/* Waits for a look that is under way, and frees the watch. NULL is allowed. */
void watch_stop(struct watch *watch);

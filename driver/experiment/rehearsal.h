/* Sends each arm its set-up, and then each journey or request once, for someone to watch. */
#pragma once

#include "driver/experiment/builds.h"
#include "driver/experiment/testbed.h"
#include "driver/load/watcher.h"

/* An implementation puts this first in its own struct. */
struct audience {
    struct watcher watcher;
    /* Before a server's start and set-up, and before each journey. `name` may be NULL. */
    void (*on_begin)(struct audience *audience, const char *kind, const char *name);
    /* After each. `failure` is NULL if all went well, and `log` may be. */
    void (*on_end)(struct audience *audience, const char *failure, const char *log);
};

/* The testbed's host shows the set-up to `spec`'s watcher, which is the audience's. */
void rehearsal_run(struct testbed *testbed, const struct engine_spec *spec,
                   const struct builds *builds, struct audience *audience);

/* Sends some steps once, in order, on a connection of their own. */
#pragma once

#include "driver/engine/engine.h"
#include "driver/load/watcher.h"

enum walk_end {
    WALK_DONE,
    WALK_FAILED,        /* at a step */
    WALK_UNREACHED,     /* no connection opened */
    WALK_NOT_ATTEMPTED, /* the driver failed */
    WALK_STOPPED,       /* by a stop, or the end of its time */
};

struct walk {
    /* The caller sets these, and zeroes the rest. */
    const struct request *steps; /* the first has position 0 */
    size_t step_count;
    struct engine_phase phase; /* of its schedule, only `key` and `first_seq` count */
    uint64_t time_left_ns;
    struct watcher *watcher; /* or NULL */

    struct visit visit; /* after the last step, if that succeeded; the caller frees it */
    /* If it ended otherwise. */
    const struct request *failed_step;
    uint16_t status; /* or 0 */
    struct error cause;
    char excerpt[EXCERPT_SIZE];
};

/* `spec` says how to send. */
enum walk_end walk_run(struct walk *walk, const struct engine_spec *spec);

/* Wakes connections when their replies are due. libuv's timers are whole milliseconds, so this
 * keeps its own heap behind one timerfd. */
#pragma once

#include <stdint.h>
#include <uv.h>

struct connection;

struct alarm {
    uint64_t due_ns;
    struct connection *connection;
    int32_t stream_id;
};

struct alarms {
    uv_poll_t poll;
    int timer_fd;
    void (*ring)(struct alarm alarm);
    struct alarm *heap;
    size_t count, capacity;
};

/* `alarms` must be zeroed, and lasts as long as the program. Returns 0 or a libuv error. */
int alarms_start(struct alarms *alarms, uv_loop_t *loop, void (*ring)(struct alarm alarm));

/* The alarm rings exactly once, never early, and cannot be cancelled. */
void alarms_add(struct alarms *alarms, struct alarm alarm);

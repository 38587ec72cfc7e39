/* Wakes a loop to the nanosecond (Linux's timerfd): libuv's own timers count milliseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

struct alarm {
    uv_poll_t poll;
    int descriptor;
    uint64_t set_ns; /* or NEVER */
    bool has_rung;
    /* Waking takes tens of microseconds on a virtual machine. To be on time, set the alarm this
     * much early and poll for the rest. It follows the lateness that the alarm sees. */
    uint64_t lead_ns;
};

/* 0, or an errno value. The handle closes with the loop; then call alarm_free(). */
int alarm_init(struct alarm *alarm, uv_loop_t *loop);
void alarm_free(struct alarm *alarm);

/* Makes sure that the loop wakes no later than `time_ns`; it may wake sooner. */
void alarm_set(struct alarm *alarm, uint64_t time_ns);

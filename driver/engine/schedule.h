/* Which request has a given index, and when it is due: pure functions of the phase's key, so both
 * arms get the same sequence, whatever the number of threads. */
#pragma once

#include "driver/os/clock.h"
#include "scenarios/scenario.h"

struct schedule {
    uint64_t key; /* from the seed, the round and the phase */
    double rate;  /* per second; 0 for a closed loop, in which each reply makes a request due */
    enum arrivals arrivals;
    uint64_t duration_ns; /* or NEVER */
    uint64_t requests;    /* or NEVER */
    uint64_t first_seq;   /* ${seq} at index 0 */
    double later_steps;   /* how many more requests each one leads to, in the mean */
    struct ramp ramp;     /* with stages, these set the pace in place of `rate` */
};

/* A place in a schedule. A zeroed cursor is at its start. */
struct schedule_cursor {
    uint64_t index;
    uint64_t offset_ns; /* when that request is due, from the start of an open loop */
    double gaps;        /* the same, in mean gaps */
};

/* Moves forward to `index`. */
void schedule_seek(const struct schedule *schedule, struct schedule_cursor *cursor, uint64_t index);

/* Moves an open loop forward by `count` requests in one step. Poisson arrivals take their mean gap
 * meanwhile, so later due times are no longer those that schedule_seek() gives. */
void schedule_leap(const struct schedule *schedule, struct schedule_cursor *cursor, uint64_t count);

/* The stage, the rate and the mean number of requests so far, at a time in an open loop. */
struct ramp_point schedule_at(const struct schedule *schedule, uint64_t offset_ns);

/* The end of the ramp's stage that holds `offset_ns`, or else of the whole schedule. */
uint64_t schedule_stage_end_ns(const struct schedule *schedule, uint64_t offset_ns);

/* How long an open loop is meant to take. */
uint64_t schedule_span_ns(const struct schedule *schedule);

/* Seeds the random values in the request with this index. */
uint64_t schedule_request_key(const struct schedule *schedule, uint64_t index);

/* The position of the request with this index in a mix. `bounds` are the running totals of the
 * weights. */
uint32_t schedule_pick(const struct schedule *schedule, uint64_t index, const uint64_t *bounds,
                       uint32_t count);

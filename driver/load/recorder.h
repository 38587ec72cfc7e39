/* Writes down how each request ended. Every flight ends in exactly one of the first three calls. */
#pragma once

#include "compare/result/streak.h"
#include "compare/result/tally.h"
#include "driver/load/flight.h"

/* Requests that ended in a slice, and the time from due to end that they took in all. */
struct occupancy {
    uint64_t count, sum_ns;
};

struct slice_totals {
    uint64_t ok, failed;
    struct streaks streaks;
    struct occupancy all;
    struct occupancy opening; /* those that were due at the slice's very start */
};

struct recorder {
    struct tally *tally;
    uint64_t timeout_ns;
    bool is_open_loop;
    const struct ramp *ramp;
    bool keeps_timeline;
    uint64_t origin_ns; /* the clock's reading at the schedule's zero */
    uint64_t start_ns;  /* of the slice */
    struct slice_totals totals;

    /* The streak of failures that is under way, which may span slices. */
    uint64_t served_due_ns; /* when the latest request that succeeded was due */
    struct {
        uint64_t from_ns, failures;
        uint64_t counted_ns; /* the part of it that is in the totals */
    } streak;
};

/* A whole reply: a success, unless its status or body is not what `request` expects. */
void recorder_reply(struct recorder *recorder, const struct flight *flight,
                    const struct request *request, uint64_t now_ns);

/* `cause` is kept if it is the first of its class; NULL words a timeout from the flight. */
void recorder_failure(struct recorder *recorder, const struct flight *flight,
                      enum error_class class, const char *cause, uint64_t now_ns);

/* The driver gave the request up, so the server is not to blame. */
void recorder_unsent(struct recorder *recorder, const struct flight *flight,
                     enum driver_fault fault, uint64_t now_ns);

/* The flight has not ended: it goes back in a queue for another try. */
void recorder_retry(struct recorder *recorder, const struct flight *flight);

/* The totals of the slice so far. */
struct slice_totals recorder_totals(const struct recorder *recorder);

/* The account of the stage in which a request was due; NULL without stages. */
static inline struct request_tally *recorder_stage(const struct recorder *recorder, uint64_t due_ns)
{
    struct tally *tally = recorder->tally;
    if (recorder->ramp->count == 0)
        return NULL;
    return &tally->requests[tally->request_count +
                            ramp_at(recorder->ramp, due_ns - recorder->origin_ns).stage];
}

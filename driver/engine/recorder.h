/* Writes down how each request ended. Every request ends in exactly one call of recorder_success(),
 * recorder_rejection(), recorder_failure() or recorder_unsent(). */
#pragma once

#include "compare/result/streak.h"
#include "compare/result/tally.h"
#include "driver/engine/pacer.h"
#include "driver/engine/request.h"

/* Requests that ended in a slice, and the time from due to end that they took in all. */
struct occupancy {
    uint64_t count, sum_ns;
};

struct slice_totals {
    uint64_t ok, failed;
    struct streaks streaks;
    struct occupancy all;
    struct occupancy opening; /* in a closed loop, the first request on each connection or stream */
};

struct recorder {
    struct tally *tally;
    uint64_t timeout_ns;
    bool is_open_loop;
    const struct ramp *ramp;
    bool is_whole;         /* the slice is the phase's only one, so it has a timeline */
    uint64_t origin_ns;    /* the clock's reading at the schedule's zero */
    uint64_t start_ns;     /* of the slice */
    uint64_t last_send_ns; /* the engine sets it */
    struct slice_totals totals;

    /* The streak of failures that is under way, which may span slices. */
    uint64_t served_ns;     /* when a request last succeeded */
    uint64_t served_due_ns; /* when the latest request that succeeded was due */
    struct {
        uint64_t from_ns, failures;
        uint64_t counted_ns; /* the part of it that is in the totals */
    } streak;
};

/* Call once the pacer has started the slice. */
void recorder_begin_slice(struct recorder *recorder, const struct pacer *pacer, bool is_whole);

/* A whole reply, which is all that was expected. */
void recorder_success(struct recorder *recorder, const struct live_request *request,
                      uint64_t now_ns);

/* One that is not. If it is the first of its kind, returns its example, for the excerpt. */
struct example_tally *recorder_rejection(struct recorder *recorder,
                                         const struct live_request *request, enum error_class class,
                                         const char *cause, uint64_t now_ns);

/* `cause` is kept if it is the first of its class; with NULL, the recorder words it. */
void recorder_failure(struct recorder *recorder, const struct live_request *request,
                      enum error_class class, const char *cause, uint64_t now_ns);

/* The driver gave the request up, so the server is not to blame. */
void recorder_unsent(struct recorder *recorder, const struct live_request *request,
                     enum driver_fault fault, uint64_t now_ns);

/* The request has not ended: it goes back in a queue for another try. */
void recorder_retry(struct recorder *recorder, const struct live_request *request);

/* Nor has this one: it follows a redirect. */
void recorder_redirect(struct recorder *recorder, const struct live_request *request);

/* The totals of the slice so far. */
struct slice_totals recorder_totals(const struct recorder *recorder);

/* The tally of the ramp's stage in which a request was due; NULL without stages. */
static inline struct request_tally *recorder_stage(const struct recorder *recorder, uint64_t due_ns)
{
    struct tally *tally = recorder->tally;
    if (recorder->ramp->count == 0)
        return NULL;
    return &tally->requests[tally->request_count +
                            ramp_at(recorder->ramp, due_ns - recorder->origin_ns).stage];
}

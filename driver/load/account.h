/* What a slice came to, and the time that its requests stand for. */
#pragma once

#include "driver/load/recorder.h"
#include "driver/load/schedule.h"

struct slice_account {
    struct slice_totals totals;
    uint64_t wall_ns;      /* from the start until the last request ended */
    uint64_t last_send_ns; /* from the start */
    uint64_t queue_ns;     /* see slice_account_queue_ns() */
    uint64_t reached_ns;   /* on the schedule's clock */
    bool is_spent, was_cut_short;
};

/* How far behind its schedule a server has ended, if its lowest latency kept rising; otherwise 0.
 * Unlike the time of the last reply, this does not hang on one slow request. */
uint64_t slice_account_queue_ns(const uint64_t floors_ns[QUARTERS]);

/* Adds another worker's account of the same slice. */
void slice_account_merge(struct slice_account *into, const struct slice_account *from);

/* Throughput is the successes over this. */
uint64_t slice_account_measured_ns(const struct slice_account *account,
                                   const struct schedule *schedule, uint64_t from_ns,
                                   bool is_whole);

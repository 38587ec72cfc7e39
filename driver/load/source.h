/* Where a lane's requests come from: straight from the schedule (mix_source.c), or from users who
 * go from reply to reply (journey_source.c). */
#pragma once

#include "driver/engine/users.h"

struct lane;

enum reply_verdict {
    REPLY_STANDS,   /* as it is, a success or not */
    REPLY_FAILS,    /* for the cause that is given */
    REPLY_LEADS_ON, /* the request has a new message, and is to be sent again */
};

struct source_ops {
    /* Sets the message, `mix_index`, `due_ns` and `quarter` of an unused request, if one is due. */
    bool (*take)(struct lane *lane, struct live_request *request);
    /* When it may next have one, unless a request ends first; or NEVER. */
    uint64_t (*due_ns)(const struct lane *lane);
    /* Whether it has no more in this slice. That takes a stopped pacer. */
    bool (*is_done)(const struct lane *lane);
    /* Makes it so. */
    void (*stop)(struct lane *lane);
    void (*destroy)(struct lane *lane);

    /* The rest may be NULL. */
    void (*begin_phase)(struct lane *lane);
    void (*begin_slice)(struct lane *lane, const struct slice *slice);
    void (*end_slice)(struct lane *lane, struct slice_account *account);
    /* Is shown each whole reply, and told whether that is a success so far. */
    enum reply_verdict (*inspect)(struct lane *lane, struct live_request *request, bool is_good,
                                  struct error *why);
    /* What the request's user has got from the server. */
    const struct visit *(*visit_of)(const struct lane *lane, const struct live_request *request);
    /* The request has ended and is recorded. */
    void (*release)(struct lane *lane, struct live_request *request, enum step_end end);
};

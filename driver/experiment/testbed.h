/* The servers of a case, and the engine that loads them: who is up, who rests, and what has gone
 * wrong. The pilot and the rounds both run on it. */
#pragma once

#include "compare/result/result.h"
#include "driver/experiment/observer.h"
#include "driver/experiment/ticker.h"
#include "driver/load/load.h"
#include "driver/server/meter.h"
#include "driver/server/pinning.h"
#include "driver/server/server.h"

/* An arm's server as it is now. */
struct contender {
    bool is_up, is_paused, is_identified;
    bool has_failed_requests, has_failed_stop;
    bool has_served;       /* a request has succeeded since it came up */
    bool is_warm;          /* it has had load other than a warm-up since then */
    bool is_measured;      /* the load that is prepared for it is a measured phase */
    bool is_port_chosen;   /* for its next start */
    struct server *server; /* NULL unless abload started it */
    struct meter *meter;   /* NULL if it cannot be metered */
    struct addresses addresses;
    uint16_t port; /* the last one, once the server has stopped */
};

/* Arms that are up together, in the order in which they start and connect. */
struct cast {
    size_t arms[ARMS_MAX];
    size_t count;
};

struct testbed {
    const struct scenario *scenario;
    struct result_case *record;
    struct arena *arena; /* the result's */
    struct pinning pinning;
    struct load *load;
    struct probe *probe; /* for `ready.path` */
    struct contender contenders[ARMS_MAX];
    struct habits habits;
    struct server **hook_jobs; /* hooks that may have left something running */
    size_t hook_job_count;
    const struct observer *observer;
    struct ticker *ticker; /* or NULL */
    uint64_t origin_ns;    /* the clock at the result's start */
    int stop_descriptor;
    uint64_t deadline_ns;

    struct round *round; /* where fates and samples go */
    uint32_t round_number;
    uint64_t round_key;              /* seeds all that is random in the round */
    bool is_warming;                 /* the load is a warm-up */
    size_t first_in_pilot;           /* the arm that starts first there */
    uint32_t trial_counts[ARMS_MAX]; /* the schedules that the pilot has begun */
};

/* `testbed` has its scenario and its stop descriptor. Call testbed_close() either way. */
MUST_CHECK bool testbed_open(struct testbed *testbed, struct error *error);
void testbed_close(struct testbed *testbed);

/* Makes `round` the current one. The pilot is number 0. */
void testbed_begin_round(struct testbed *testbed, struct round *round, uint32_t number);

/* The casts of the current round, in seeded order: all arms at once, or one after another. */
size_t testbed_casts(const struct testbed *testbed, struct cast casts[ARMS_MAX]);

/* The calls below return false when the round cannot go on. Why is then in the record: an arm's
 * fate, or the case's ending. */

/* Starts the servers that are not up, waits until they are ready, and connects to them. */
MUST_CHECK bool testbed_enter(struct testbed *testbed, const struct cast *cast);

/* Disconnects, and stops the servers if each round has its own. */
MUST_CHECK bool testbed_leave(struct testbed *testbed, const struct cast *cast);

struct load_contact testbed_prepare(struct testbed *testbed, size_t arm,
                                    const struct schedule *schedule, bool is_measured);
MUST_CHECK bool testbed_run_slice(struct testbed *testbed, struct load_slice slice,
                                  struct load_progress *progress);

/* What the engine recorded for the arm since testbed_prepare(). */
void testbed_collect(struct testbed *testbed, size_t arm, struct sample *sample);

/* If the plan says so, lets this arm's server run and pauses the other's. */
void testbed_wake(struct testbed *testbed, size_t arm);

/* The server's CPU time so far, if looking costs it nothing; otherwise NaN. */
double testbed_peek_cpu_ns(const struct testbed *testbed, size_t arm);

/* Looks for a stop, the end of `max_time`, and servers that have died. */
MUST_CHECK bool testbed_may_go_on(struct testbed *testbed);

/* Waits up to `time_ns` for a stop; whether there is one. */
bool testbed_await_stop(const struct testbed *testbed, uint64_t time_ns);

/* Whether an arm of the current round did not start, crashed or could not be reached. */
bool testbed_has_a_fate(const struct testbed *testbed);

/* Sleeps, unless a stop comes first. */
void testbed_sleep(const struct testbed *testbed, uint64_t time_ns);

/* Tells the observer, with the scenario's secrets masked. */
void testbed_warn(const struct testbed *testbed, const char *message);

/* Records that the driver cannot go on. Always returns false. */
bool testbed_fail(struct testbed *testbed, const struct error *error);

/* Notes the failures of a slice. False if the arm has stopped answering. */
MUST_CHECK bool testbed_note_slice(struct testbed *testbed, size_t arm,
                                   const struct load_progress *progress);

/* At the end of an arm's load: whether its server has exited, or is gone from its port. */
bool testbed_has_crashed(struct testbed *testbed, size_t arm);

/* Records what became of an arm, with the end of its log. Always returns false. */
bool testbed_condemn(struct testbed *testbed, size_t arm, enum fate fate, const char *detail);

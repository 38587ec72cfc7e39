/* The load engine: prepare a phase, run its slices, collect it. What crosses those three calls
 * holds no pointers. It loads several servers, one at a time, and knows nothing of comparing. */
#pragma once

#include "compare/result/streak.h"
#include "driver/load/address.h"
#include "driver/load/pacer.h"
#include "driver/load/pulse.h"
#include "driver/load/setback.h"

struct load_setup {
    const struct scenario *scenario; /* must outlive the engine */
    uint32_t threads;
    struct cpus cpus;    /* one for each thread, in turn; empty: not pinned */
    bool may_spin;       /* there is a core to spare for the last microseconds before a request */
    struct pulse *pulse; /* or NULL */
    int stop_descriptor; /* once it is readable, slices end early */
};

struct load;

/* The calling thread is the first worker, so with one thread a slice switch wakes nobody. Fails
 * on what is wrong with the settings: TLS files, source addresses, the limit on descriptors. */
struct load *load_create(const struct load_setup *setup, struct error *error);
void load_destroy(struct load *load);

struct load_phase {
    size_t arm;
    /* Where the server is; used only when the arm has no connections. The first address that
     * takes one is kept. */
    struct addresses addresses;
    uint16_t port;
    struct schedule schedule;
    bool is_measured;
};

struct load_contact {
    bool is_made;
    struct address address; /* the last that was tried */
    struct setback setback; /* if it is not */
};

/* Opens the arm's connections, unless it has them from an earlier phase. If no contact is made,
 * a slice can still be run: it ends with the failure of its first requests. */
struct load_contact load_prepare(struct load *load, const struct load_phase *phase);

struct load_slice {
    size_t arm;
    struct stretch stretch;
    bool is_whole;        /* the phase's only slice */
    uint64_t deadline_ns; /* on the clock, or NEVER: no request is made after it */
};

struct load_progress {
    uint64_t ok, failed;
    uint64_t ended; /* those, and the unsent */
    struct streaks streaks;
    uint64_t wall_ns;        /* from the start until the last request ended */
    uint64_t latency_sum_ns; /* of all that ended */
    uint64_t measured_ns;    /* the time that the successes stand for */
    uint64_t reached_ns;     /* on the schedule's clock: where the next slice goes on */
    bool is_spent;           /* every request of the schedule has been made */
    bool was_cut_short;      /* by a stop, the deadline, or a server out of reach */
};

/* Reopens what the server has closed, runs the slice on all workers, and waits for every request
 * to end. The other arms' connections rest, and are still read. */
struct load_progress load_run_slice(struct load *load, const struct load_slice *slice);

/* Adds all that was recorded since load_prepare() to `tally`. */
void load_collect(struct load *load, size_t arm, struct tally *tally);

/* Closes the arm's connections; the next phase may be on another server. */
void load_disconnect(struct load *load, size_t arm);

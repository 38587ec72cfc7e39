/* Waits for work that a server has put off, so that it is billed to the load that caused it. */
#pragma once

#include "driver/host/host.h"
#include "driver/meter/meter.h"

struct rest_arm {
    /* What has been found out about its server, which outlasts restarts. */
    bool comes_to_rest; /* it has been seen to do nothing for a good while */
    bool spins;         /* a thread of it never sleeps */
    double idle_cores;  /* what it uses however long it is left alone */

    /* The last reading: at the opening of its meter, or the start or end of a phase. */
    uint64_t read_at_ns;
    double cpu_ns;
    bool is_in_phase;
    uint64_t load_end_ns;   /* when the load after that reading ended, if that is known; or 0 */
    double load_end_cpu_ns; /* its CPU time then */
};

/* What the waits of one case share. Zero it at the start. */
struct rest_history {
    uint32_t late_work_round; /* the last in which a server worked again after a quiet spell */
    struct rest_arm arms[ARMS_MAX];
};

/* Whom to wait for, and what ends the wait early. */
struct rest_wait {
    struct rest_history *history;
    size_t arm;
    struct meter *meter;
    int stop_descriptor;
    struct rest_terms terms;
};

/* Call it when a meter has been opened. With `is_unloaded`, the server has had no load yet, and
 * this takes up to a second to see whether it comes to rest. */
void rest_begin(const struct rest_wait *wait, bool is_unloaded);

/* Whether the server comes to rest within a second. The meter must be local. */
bool rest_is_reached(const struct rest_wait *wait);

/* Waits for rest and reads the meter, by turns before a measured phase and after it. If the CPU
 * time cannot be trusted it is NaN, and `*cpu_missing`, unless already set, says why. */
struct usage rest_and_read(const struct rest_wait *wait, const char **cpu_missing,
                           struct arena *arena);

/* Call it when the arm has had the last slice of a warm-up or a phase. */
void rest_note_load_end(const struct rest_wait *wait);

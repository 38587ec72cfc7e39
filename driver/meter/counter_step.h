/* Learns, from the readings of a CPU counter, how far one may be from the truth. A counter may be
 * rounded, as to whole seconds, or be brought up to date only every so often. It reads no clock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What is known of a counter, which holds across restarts of its server. Zeroed, nothing is. */
struct counter_step {
    uint64_t unit_us; /* every reading was a multiple of this */
    double jump_ns;   /* the largest move that came alone, after a standstill and before one */
    unsigned jumps, small_moves;
    bool has_moved, has_stood_long;
};

/* The latest of some samples, taken in quick succession. Zero it for each new series. */
struct counter_samples {
    uint64_t time_ns, moved_ns; /* of the last sample, and of the last one that differed */
    double value_ns;
    double move_ns;            /* the last move, until it is known whether it came alone */
    uint64_t move_interval_ns; /* between the samples on its two sides */
};

/* Takes in any reading. `growth_ns` is the growth since the one before. */
void counter_step_note_reading(struct counter_step *step, double value_ns, double growth_ns);

/* Takes in the next of a series of samples, which should span some load. `time_ns` is above 0. */
void counter_step_note_sample(struct counter_step *step, struct counter_samples *samples,
                              double value_ns, uint64_t time_ns);

/* Whether more samples would add little. */
bool counter_step_is_known(const struct counter_step *step);

/* The step of a counter that is the sum of `series`. It is at least COUNTER_STEP_MIN_NS. */
double counter_step_ns(const struct counter_step *step, unsigned series);

/* The tick of /proc, from which most libraries read, even if they then add finer figures. */
#define COUNTER_STEP_MIN_NS 1e7

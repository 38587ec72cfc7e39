/* Cuts a phase into slices, and says whose turn it is. It touches neither clock nor socket. */
#pragma once

#include "driver/experiment/testbed.h"

struct slicer {
    struct schedule schedule;
    struct arm_group group;
    uint64_t pair_count; /* a pair holds one slice for each arm */
    uint64_t slice_ns;
    uint64_t turn; /* counts through the pairs, and the arms within each */
    struct slicer_arm {
        uint64_t reached_ns;
        bool is_spent, has_journeys_left;
        uint64_t slices, waiting_ns;
        uint64_t ok[2], measured_ns[2]; /* in the earlier and the later half of the pairs */
    } arms[ARMS_MAX];
};

/* `phase->duration_ns` is how long the schedule takes, or with fixed work is thought to. */
void slicer_init(struct slicer *slicer, const struct schedule *schedule,
                 const struct arm_group *group, const struct phase_plan *phase);

/* False when the phase is over. Within each pair the order is seeded. An arm whose slice ran past
 * its end, to clear a queue, skips turns until the other has come as far in the schedule. So both
 * get the same requests in the end. After the last pair, the turns go on until every journey has
 * ended. */
bool slicer_next(struct slicer *slicer, struct slice *slice);

/* Call after each slice. */
void slicer_note(struct slicer *slicer, size_t arm, const struct slice_outcome *outcome);

/* Whether the slice that was just noted was the arm's last. */
bool slicer_has_finished(const struct slicer *slicer, size_t arm);

/* Times in which a server served nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "scenarios/base/arithmetic.h"
#include "scenarios/base/units.h"

/* Shorter streaks are not kept: the error rate describes them well enough. */
#define STREAK_SHORTEST_NS (100 * NS_PER_MS)

/* A streak runs from when a request that failed was due until the last failure before the next
 * success. A request that a later one has overtaken is not part of it. */
struct streaks {
    uint64_t longest_ns;
    uint64_t longest_failures;
    uint64_t total_ns;
    uint64_t ongoing_ns; /* the length of one that no success has ended, or 0 */

    /* Whether or not anything failed; 0 if they were shorter than a streak must be. */
    uint64_t longest_wait_ns; /* of any request */
    uint64_t
        longest_silence_ns; /* in which one waited that none had overtaken, and none succeeded */
};

/* Whether a wait is a second or more, and ten times the longest of the other arm. */
bool wait_is_stall(uint64_t wait_ns, uint64_t other_ns);

/* Adds those of a later time. */
void streaks_append(struct streaks *into, const struct streaks *later);

/* Keeps what two workers, which loaded the server at the same time, have both seen. */
void streaks_intersect(struct streaks *into, const struct streaks *other);

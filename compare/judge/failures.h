/* An arm's failures in all that it was given: the pilot, warm-ups and unfinished rounds too. Some
 * are so clear that they need no interval over rounds. */
#pragma once

#include "compare/result/result.h"

/* Some requests, and how many of them failed. */
struct share {
    double failed, requests;
};

/* 0 with no requests. */
double share_rate(struct share share);

/* Whether `more` has a higher rate than `fewer`, by over `margin` and by more than chance. */
bool share_exceeds(struct share more, struct share fewer, double margin);

struct failures {
    struct share all;  /* without the excused */
    uint64_t excused;  /* as its server started: see struct unmeasured */
    uint64_t outside;  /* of those in `all`, how many no credited round holds */
    const char *cause; /* of one of them */
    /* Far more failed than in the other arm: the worst such phase or request; or zeroed. */
    struct share overwhelming;
    const char *overwhelmed_request; /* its name, if that part is one request of a mix */
    bool is_always_worse;            /* clearly more failed than in the other arm, in every round */

    /* Outages: streaks of failures that are too long for chance. */
    uint64_t longest_outage_ns;
    double down_share; /* of the time under load */
    bool is_still_down;

    /* A wait of a second or more, and ten times any of the other arm's; or 0. A lone arm is held
     * against its own mean. */
    uint64_t stall_ns; /* for one reply */
    uint64_t hang_ns;  /* with no reply at all; held against only silences and measured waits */
};

/* Fills in one for each arm. `margin` is that of the error rate. */
void failures_gather(struct failures failures[ARMS_MAX], const struct result_case *source,
                     double margin);

/* One worker's journeys on one arm: which step each is at, and when that is due. The pacer says
 * when a journey starts. Like it, this is given the time and never asks for it. docs/method.md has
 * the rules. A request without a journey counts as one of a single step. */
#pragma once

#include "driver/engine/account.h"
#include "scenarios/traffic/template.h"

/* Times are on the arm's own clock, which stands still between its slices. */
struct user {
    uint64_t index, seq, key; /* of its journey, as in a draw */
    uint64_t due_ns;          /* of its step */
    uint64_t thought_ns;      /* until when its think time is in an account */
    uint64_t waited_ns;       /* for all its replies so far */
    uint32_t step;            /* among the requests */
    uint8_t quarter;
};

enum step_end {
    STEP_OK,
    STEP_FAILED,
    STEP_UNSENT
};

struct users {
    /* The caller sets these, and zeroes the rest. */
    const struct engine_spec *spec;
    const uint64_t *bounds; /* from engine_spec_weigh() */
    struct pacer *pacer;
    struct recorder *recorder;
    uint32_t wanted; /* in a closed loop */

    struct user *all;
    uint32_t *waiting; /* a heap of those between two steps, with the next that is due on top */
    uint32_t *idle;
    uint32_t count, capacity, waiting_count, idle_count;
    uint32_t most_at_once; /* in this phase */

    uint64_t clock_ns;                /* the arm's, at the start of the slice */
    uint64_t finish_ns;               /* how long steps are still sent once the pacer has stopped */
    uint64_t think_ns, last_start_ns; /* in this slice */
    bool only_finishes;
};

void users_free(struct users *users);

void users_begin_phase(struct users *users);

/* Call once the pacer and the recorder have begun it. */
void users_begin_slice(struct users *users, const struct slice *slice);

/* If a step is due, says in `request` which it is, whose, and since when. */
bool users_take(struct users *users, uint64_t now_ns, struct live_request *request);

/* The numbers from which a user's step is filled in, without its variables. */
struct draw users_draw(const struct users *users, uint32_t user);

/* Call once for each step that was taken. */
void users_end_step(struct users *users, const struct live_request *request, enum step_end end,
                    uint64_t now_ns);

/* When users_take() or users_are_done() may next have another answer, unless a step ends first; or
 * NEVER. */
uint64_t users_due_ns(const struct users *users, uint64_t now_ns);

/* Whether the slice has no more steps to take. */
bool users_are_done(const struct users *users, uint64_t now_ns);

/* Makes it so. */
void users_stop(struct users *users, uint64_t now_ns);

/* Completes the slice's account, and stops the arm's clock. */
void users_end_slice(struct users *users, struct slice_account *account, uint64_t now_ns);

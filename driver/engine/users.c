#include "driver/engine/users.h"

#include <stdlib.h>

#include "scenarios/base/random.h"

/* Far from the streams of a request's placeholders. */
#define STREAM_THINK (UINT64_MAX - 1)
#define STREAM_STEPS (UINT64_MAX - 2)

enum {
    STARTS_PER_TURN = 1024 /* so that an endless backlog does not keep the loop from its sockets */
};

void users_free(struct users *users)
{
    free(users->all);
    free(users->waiting);
    free(users->idle);
}

static uint32_t users_under_way(const struct users *users)
{
    return users->count - users->idle_count;
}

/* ---- The heap ---- */

static bool users_is_earlier(const struct users *users, uint32_t one, uint32_t other)
{
    const struct user *a = &users->all[one], *b = &users->all[other];
    return a->due_ns != b->due_ns ? a->due_ns < b->due_ns : a->seq < b->seq;
}

static void users_push(struct users *users, uint32_t user)
{
    uint32_t *heap = users->waiting;
    uint32_t at = users->waiting_count++;
    for (; at > 0 && users_is_earlier(users, user, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = user;
}

static uint32_t users_pop(struct users *users)
{
    uint32_t *heap = users->waiting;
    uint32_t top = heap[0], count = --users->waiting_count, at = 0;
    for (uint32_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && users_is_earlier(users, heap[child + 1], heap[child]);
        if (!users_is_earlier(users, heap[child], heap[count]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return top;
}

/* ---- Clocks ---- */

/* The slice sends the steps that are due before this. */
static uint64_t users_end_ns(const struct users *users)
{
    const struct pacer *pacer = users->pacer;
    return pacer->is_stopped ? time_after(pacer->stopped_ns + 1, users->finish_ns) : NEVER;
}

/* A closed loop's clock runs on while the last replies come. The steps that fall due meanwhile then
 * open the next slice, and so give it the queue that this one has lost. An open loop's clock is its
 * schedule's, or its steps would come faster than its journeys. */
static uint64_t users_clock_ns(const struct users *users, uint64_t now_ns)
{
    if (pacer_is_open_loop(users->pacer))
        now_ns = least(now_ns, users_end_ns(users));
    return users->clock_ns + elapsed(users->recorder->start_ns, now_ns);
}

static uint64_t users_next_step_ns(const struct users *users)
{
    if (users->waiting_count == 0)
        return NEVER;
    return users->recorder->start_ns +
           elapsed(users->clock_ns, users->all[users->waiting[0]].due_ns);
}

/* ---- Steps ---- */

struct draw users_draw(const struct users *users, uint32_t user)
{
    const struct user *own = &users->all[user];
    uint32_t position = users->spec->requests[own->step].position;
    return (struct draw){
        own->index, own->seq,
        position ? random_at(random_at(own->key, STREAM_STEPS), position) : own->key, NULL};
}

/* The user thinks from `now_ns` on, and then its step is due. */
static void users_await_step(struct users *users, uint32_t user, uint64_t now_ns)
{
    struct user *own = &users->all[user];
    struct pause think = users->spec->requests[own->step].think;
    own->thought_ns = users_clock_ns(users, now_ns);
    own->due_ns = own->thought_ns + think.min_ns;
    if (think.max_ns > think.min_ns)
        own->due_ns += random_at(users_draw(users, user).key, STREAM_THINK) %
                       (think.max_ns - think.min_ns + 1);
    users_push(users, user);
}

static struct journey_tally *users_tally(const struct users *users, uint32_t step)
{
    const struct tally *tally = users->recorder->tally;
    return tally->journey_count ? &tally_journeys(tally)[users->spec->requests[step].journey]
                                : NULL;
}

static uint32_t users_find_idle(struct users *users)
{
    if (users->idle_count > 0)
        return users->idle[--users->idle_count];
    if (users->count == users->capacity) {
        users->capacity = (uint32_t)greatest(users->wanted, 2 * (uint64_t)users->count + 1);
        users->all = memory_resize(users->all, users->capacity, sizeof *users->all);
        users->waiting = memory_resize(users->waiting, users->capacity, sizeof *users->waiting);
        users->idle = memory_resize(users->idle, users->capacity, sizeof *users->idle);
    }
    return users->count++;
}

static void users_start(struct users *users, struct ticket ticket, uint64_t now_ns)
{
    const struct schedule *schedule = &users->pacer->schedule;
    uint32_t step =
        schedule_pick(schedule, ticket.index, users->bounds, (uint32_t)users->spec->request_count);
    if (users_under_way(users) == USERS_MAX) {
        users->recorder->tally->counts.faults[FAULT_MEMORY]++;
        recorder_unsent(users->recorder,
                        &(struct live_request){.due_ns = ticket.due_ns, .mix_index = step},
                        FAULT_MEMORY, now_ns);
        return;
    }
    uint32_t user = users_find_idle(users);
    users->all[user] = (struct user){.index = ticket.index,
                                     .seq = schedule->first_seq + ticket.index,
                                     .key = schedule_request_key(schedule, ticket.index),
                                     .step = step,
                                     .quarter = (uint8_t)ticket.quarter};
    users->most_at_once = (uint32_t)greatest(users->most_at_once, users_under_way(users));
    users->last_start_ns = now_ns;
    struct journey_tally *journey = users_tally(users, step);
    if (journey)
        journey->counts.started++;
    users_await_step(users, user, ticket.due_ns);
}

/* An open loop's journey leaves the schedule only when no step is due before it, so a backlog takes
 * no memory. */
static void users_start_due(struct users *users, uint64_t now_ns)
{
    struct pacer *pacer = users->pacer;
    struct ticket ticket;
    if (pacer_is_open_loop(pacer)) {
        for (int starts = 0;
             starts < STARTS_PER_TURN && pacer_due_ns(pacer) <= users_next_step_ns(users) &&
             pacer_take(pacer, now_ns, &ticket);
             starts++)
            users_start(users, ticket, now_ns);
        return;
    }
    if (now_ns >= pacer_end_ns(pacer))
        pacer_stop(pacer, now_ns);
    while (users_under_way(users) < users->wanted && pacer_take(pacer, now_ns, &ticket))
        users_start(users, ticket, now_ns);
}

static void users_count_think(struct users *users, struct user *user, uint64_t until_ns)
{
    uint64_t think_ns = elapsed(user->thought_ns, least(user->due_ns, until_ns));
    user->thought_ns += think_ns;
    users->think_ns += think_ns;
}

bool users_take(struct users *users, uint64_t now_ns, struct live_request *request)
{
    users_start_due(users, now_ns);
    uint64_t due_ns = users_next_step_ns(users);
    if (due_ns > now_ns || due_ns >= users_end_ns(users))
        return false;
    request->user = users_pop(users);
    struct user *user = &users->all[request->user];
    users_count_think(users, user, NEVER);
    request->mix_index = user->step;
    request->due_ns = due_ns;
    request->quarter = user->quarter;
    user->quarter = QUARTERS;
    return true;
}

void users_end_step(struct users *users, const struct live_request *request, enum step_end end,
                    uint64_t now_ns)
{
    struct user *user = &users->all[request->user];
    user->waited_ns += now_ns - request->due_ns;
    if (end == STEP_OK && users->spec->requests[user->step].has_next) {
        user->step++;
        users_await_step(users, request->user, now_ns);
        return;
    }
    users->idle[users->idle_count++] = request->user;
    struct journey_tally *journey = users_tally(users, user->step);
    if (!journey)
        return;
    journey->counts.ok += end == STEP_OK;
    journey->counts.failed += end == STEP_FAILED;
    if (end == STEP_OK)
        histogram_record(&journey->duration, user->waited_ns);
}

/* ---- Slices ---- */

void users_begin_phase(struct users *users)
{
    users->most_at_once = users_under_way(users);
}

void users_begin_slice(struct users *users, const struct slice *slice)
{
    users->finish_ns = slice->is_whole ? NEVER : slice->finish_ns;
    users->think_ns = 0;
    users->last_start_ns = users->recorder->start_ns;
    users->only_finishes = slice->finish_ns > 0;
    if (users->only_finishes)
        pacer_stop(users->pacer, users->recorder->start_ns);
}

uint64_t users_due_ns(const struct users *users, uint64_t now_ns)
{
    const struct pacer *pacer = users->pacer;
    if (pacer->is_stopped)
        return users_are_done(users, now_ns)
                   ? NEVER
                   : least(users_next_step_ns(users), users_end_ns(users));
    if (pacer_is_open_loop(pacer))
        return least(users_next_step_ns(users), pacer_due_ns(pacer));
    return users_under_way(users) < users->wanted
               ? now_ns
               : least(users_next_step_ns(users), pacer_end_ns(pacer));
}

bool users_are_done(const struct users *users, uint64_t now_ns)
{
    uint64_t end_ns = users_end_ns(users);
    return users->pacer->is_stopped &&
           (users_under_way(users) == 0 ||
            (now_ns + 1 >= end_ns && users_next_step_ns(users) >= end_ns));
}

void users_stop(struct users *users, uint64_t now_ns)
{
    pacer_stop(users->pacer, now_ns);
    users->finish_ns = elapsed(users->pacer->stopped_ns, now_ns);
    while (users->waiting_count > 0) {
        uint32_t user = users_pop(users);
        users_count_think(users, &users->all[user], users_clock_ns(users, now_ns));
        users->idle[users->idle_count++] = user;
    }
}

void users_end_slice(struct users *users, struct slice_account *account, uint64_t now_ns)
{
    users->clock_ns = users_clock_ns(users, now_ns);
    account->has_journeys_left = users_under_way(users) > 0;
    if (!pacer_is_open_loop(users->pacer)) {
        for (uint32_t i = 0; i < users->waiting_count; i++)
            users_count_think(users, &users->all[users->waiting[i]], users->clock_ns);
        account->users = users->most_at_once;
        account->think_ns = users->think_ns;
    } else if (users->spec->journey_count > 0) {
        /* The schedule is one of starts, and was kept if they were on time. */
        account->finished_ns = elapsed(users->recorder->start_ns, users->last_start_ns);
        account->queue_ns = users->only_finishes ? 0 : account->queue_ns;
    }
}

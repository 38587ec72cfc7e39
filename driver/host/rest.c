#include "driver/host/rest.h"

#include <math.h>

#include "driver/host/metering.h"

/* Enough to see that threads are at work. */
#define GLANCE_NS (3 * NS_PER_MS)
/* Enough to see work that waits on a short timer. */
#define PAUSE_NS (250 * NS_PER_MS)
/* Enough to tell a server that idles from one that polls. */
#define IDLE_QUIET_NS (100 * NS_PER_MS)
/* For a server that may never rest at all. */
#define LIMIT_SHORT_NS NS_PER_S
#define LIMIT_MIN_NS (5 * NS_PER_S)
#define LIMIT_MAX_NS (30 * NS_PER_S)
/* Work that comes after a pause is worth waiting for if it is more than this share of the rest. */
#define LATE_SHARE 0.02

enum {
    LIMIT_PER_LOAD = 10
};

struct wait {
    struct server_host *host;
    struct rest_terms terms;
};

/* How a wait for rest ended. */
struct rest {
    bool is_reached;
    bool was_always_runnable;
    double cores; /* the mean use during the wait */
};

static struct rest rest_wait(const struct wait *wait, struct meter *meter, uint64_t quiet_ns,
                             uint64_t limit_ns)
{
    double allowed_cores = REST_CORES_MAX / 2 + 1.5 * meter_arm_habits(meter)->rest_cores;
    uint64_t start_ns = clock_now_ns();
    uint64_t end_ns = least(start_ns + limit_ns, wait->terms.deadline_ns);
    double first_ns = meter_read_cpu_ns(meter);
    struct rest rest = {.was_always_runnable = true};
    for (double before_ns = first_ns; !rest.is_reached && clock_now_ns() < end_ns;) {
        if (local_await_stop(wait->host, quiet_ns))
            break;
        /* The clock of a running thread moves only at the kernel's ticks, and that of a starved one
         * not at all. Once none is runnable, the clocks are exact. */
        bool is_runnable = meter_has_runnable_thread(meter);
        double after_ns = meter_read_cpu_ns(meter);
        double allowed_ns = allowed_cores * (double)quiet_ns + meter_step_ns(meter);
        rest.is_reached = isnan(after_ns) || (!is_runnable && !(after_ns - before_ns > allowed_ns));
        rest.was_always_runnable &= is_runnable;
        rest.cores = (after_ns - first_ns) / (double)(clock_now_ns() - start_ns);
        before_ns = after_ns;
    }
    return rest;
}

bool rest_is_reached(struct server_host *host, size_t arm, uint64_t deadline_ns)
{
    const struct wait wait = {host, {.deadline_ns = deadline_ns}};
    return !isnan(metering_peek_cpu_ns(host, arm)) &&
           rest_wait(&wait, local_of(host)->servers[arm].meter, IDLE_QUIET_NS, LIMIT_SHORT_NS)
               .is_reached;
}

/* Pauses cost too much to sit through in every round. So the first round does, for both arms alike,
 * and each later one if the last showed late work. */
static bool rest_expects_late_work(const struct wait *wait, struct meter *meter)
{
    const struct plan *plan = wait->terms.plan;
    uint32_t deferring_round = meter_habits(meter)->deferring_round;
    /* A pause before the phase would give back what the warm-up has used up. */
    bool would_refill = plan->turns == TURNS_REFILLS && !meter_last_mark(meter).begins_phase;
    return plan_burns_at_rest(plan) ||
           (wait->terms.round <= deferring_round + 1 && (deferring_round > 0 || !would_refill));
}

/* Waits out the server's pauses. Returns the CPU time that it used meanwhile in `late_ns`. */
static struct rest rest_wait_for_timers(const struct wait *wait, struct meter *meter,
                                        uint64_t limit_ns, double *late_ns)
{
    double first_ns = meter_read_cpu_ns(meter);
    double work_ns = first_ns - meter_last_mark(meter).cpu_ns;
    /* After next to no work there is next to nothing to put off. */
    double pause_ns = fmin(work_ns / LATE_SHARE, PAUSE_NS);
    if (!(pause_ns > GLANCE_NS && work_ns > 0))
        return (struct rest){.is_reached = true};
    uint64_t start_ns = clock_now_ns();
    struct rest rest = rest_wait(wait, meter, (uint64_t)pause_ns, limit_ns);
    *late_ns = rest.cores * (double)(clock_now_ns() - start_ns);
    if (*late_ns > LATE_SHARE * work_ns + 2 * meter_step_ns(meter))
        meter_habits(meter)->deferring_round = wait->terms.round;
    struct arm_habits *habits = meter_arm_habits(meter);
    habits->comes_to_rest |= rest.is_reached && pause_ns == PAUSE_NS && habits->rest_cores == 0;
    return rest;
}

/* False if work is left that belongs to some load. Otherwise `doubt_ns` is the CPU time since the
 * load that may not be the load's. */
static bool rest_drain(const struct wait *wait, struct meter *meter, double *doubt_ns)
{
    struct arm_habits *habits = meter_arm_habits(meter);
    struct meter_mark mark = meter_last_mark(meter);
    uint64_t limit_ns = least(
        greatest(LIMIT_PER_LOAD * (clock_now_ns() - mark.time_ns), LIMIT_MIN_NS), LIMIT_MAX_NS);
    uint64_t doubtful_limit_ns = limit_ns;
    if (!habits->comes_to_rest)
        doubtful_limit_ns =
            least(greatest(LIMIT_PER_LOAD * wait->terms.plan->warmup_ns, LIMIT_SHORT_NS), limit_ns);

    struct rest rest = {.is_reached = true};
    if (meter_is_local(meter))
        rest = rest_wait(wait, meter, GLANCE_NS, mark.begins_phase ? limit_ns : doubtful_limit_ns);
    bool has_backlog = !rest.is_reached;
    double late_ns = 0;
    if (rest.is_reached && rest_expects_late_work(wait, meter))
        rest = rest_wait_for_timers(wait, meter, doubtful_limit_ns, &late_ns);
    if (rest.is_reached || habits->comes_to_rest)
        return rest.is_reached;
    /* It was never seen at rest, so this may be what it always does. */
    if (mark.begins_phase) {
        *doubt_ns = late_ns;
        return !has_backlog;
    }
    habits->rest_cores = rest.cores;
    habits->spins = rest.was_always_runnable && meter_is_local(meter);
    return true;
}

static bool rest_is_futile(const struct wait *wait, size_t arm, struct meter *meter)
{
    struct arm_habits *habits = meter_arm_habits(meter);
    /* What seemed to spin may only have been slow to start. */
    habits->spins = habits->spins && meter_has_runnable_thread(meter);
    if (!habits->spins && habits->rest_cores > 0.5)
        habits->rest_cores = 0;
    return habits->spins || (wait->terms.plan->pilot[arm].never_idles && !habits->comes_to_rest);
}

struct usage rest_and_read(struct server_host *host, size_t arm, struct rest_terms terms)
{
    const struct wait *wait = &(struct wait){host, terms};
    struct meter *meter = local_of(host)->servers[arm].meter;
    struct identity *identity = &host->identities[arm];
    if (!meter)
        return usage_unknown();
    if (wait->terms.plan->had_pilot || meter_last_mark(meter).begins_phase)
        meter_end_watch(meter);
    double doubt_ns = 0;
    /* Waiting for a server that never rests would only add to its bill. */
    bool is_drained = identity->cpu_missing || rest_is_futile(wait, arm, meter) ||
                      rest_drain(wait, meter, &doubt_ns);
    bool is_cut_short = local_await_stop(host, 0) || clock_now_ns() >= wait->terms.deadline_ns;

    struct usage usage;
    struct error why;
    bool is_sound = meter_mark(meter, &usage, &why);
    if (is_sound && !is_drained)
        is_sound = error_set(&why, "the server was still working long after the load had ended, so "
                                   "what the load cost it is not known");
    /* A phase that was cut short says nothing against the phases before it. */
    if (is_cut_short)
        return usage;
    if (!is_sound && !identity->cpu_missing)
        identity->cpu_missing = arena_string(local_of(host)->arena, why.message);
    if (identity->cpu_missing)
        usage.cpu_ns = NAN;
    meter_doubt(&usage, doubt_ns);
    return usage;
}

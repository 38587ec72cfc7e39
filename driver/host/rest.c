#include "driver/host/rest.h"

#include <math.h>

#include "driver/os/clock.h"
#include "driver/os/deadline.h"

/* How long a server must be quiet to show that: its threads have no work; it does not poll; and it
 * has no work that waits on a short timer. */
#define QUIET_THREADS_NS (3 * NS_PER_MS)
#define QUIET_POLLING_NS (100 * NS_PER_MS)
#define QUIET_TIMERS_NS (250 * NS_PER_MS)
/* A wait lasts at most this many times as long as the load before it, within these bounds. */
#define LIMIT_PER_LOAD 10
#define LIMIT_MIN_NS (5 * NS_PER_S)
#define LIMIT_MAX_NS (30 * NS_PER_S)
/* The lower bound for a server that may never rest at all. */
#define LIMIT_SHORT_NS NS_PER_S
/* A server that uses less than this before any load can come to rest. */
#define UNLOADED_CORES_MAX 0.02
/* Work that follows a quiet spell is worth waiting for if it is over this share of the load's. */
#define LATE_SHARE 0.02

struct wait_outcome {
    bool is_at_rest;
    bool was_always_runnable;
    double cpu_ns, cores; /* used during the wait: in all, and on average */
};

static struct rest_arm *arm_of(const struct rest_wait *wait)
{
    return &wait->history->arms[wait->arm];
}

static bool await_stop(const struct rest_wait *wait, uint64_t time_ns)
{
    return deadline_wait(wait->stop_descriptor, POLLIN, deadline_after(time_ns));
}

/* Waits until the server has used at most `cores` for `quiet_ns`, and no thread is runnable. */
static struct wait_outcome wait_below(const struct rest_wait *wait, double cores, uint64_t quiet_ns,
                                      uint64_t limit_ns)
{
    uint64_t start_ns = clock_now_ns();
    uint64_t end_ns = least(start_ns + limit_ns, wait->terms.deadline_ns);
    double first_ns = meter_read_cpu_ns(wait->meter), before_ns = first_ns;
    struct wait_outcome outcome = {.was_always_runnable = true};
    while (!outcome.is_at_rest && clock_now_ns() < end_ns && !await_stop(wait, quiet_ns)) {
        /* The clock of a running thread moves only at the kernel's ticks, and that of a starved one
         * not at all. Once none is runnable, the clocks are exact. */
        bool is_runnable = meter_has_runnable_thread(wait->meter);
        double after_ns = meter_read_cpu_ns(wait->meter);
        double allowed_ns = cores * (double)quiet_ns + meter_step_ns(wait->meter);
        outcome.is_at_rest =
            isnan(after_ns) || (!is_runnable && !(after_ns - before_ns > allowed_ns));
        outcome.was_always_runnable &= is_runnable;
        outcome.cpu_ns = after_ns - first_ns;
        outcome.cores = outcome.cpu_ns / (double)(clock_now_ns() - start_ns);
        before_ns = after_ns;
    }
    return outcome;
}

static struct wait_outcome wait_for_rest(const struct rest_wait *wait, uint64_t quiet_ns,
                                         uint64_t limit_ns)
{
    return wait_below(wait, REST_CORES_MAX / 2 + 1.5 * arm_of(wait)->idle_cores, quiet_ns,
                      limit_ns);
}

static void reading_note(struct rest_arm *arm, double cpu_ns, bool is_in_phase)
{
    arm->read_at_ns = clock_now_ns();
    arm->cpu_ns = cpu_ns;
    arm->load_end_ns = 0;
    arm->is_in_phase = is_in_phase;
}

void rest_begin(const struct rest_wait *wait, bool is_unloaded)
{
    /* Only before any load can a server that is always busy be told from one that is behind. */
    if (is_unloaded && meter_is_local(wait->meter))
        arm_of(wait)->comes_to_rest =
            wait_below(wait, UNLOADED_CORES_MAX, QUIET_POLLING_NS, LIMIT_SHORT_NS).is_at_rest;
    reading_note(arm_of(wait), meter_read_cpu_ns(wait->meter), false);
    meter_start_sampling(wait->meter);
}

bool rest_is_reached(const struct rest_wait *wait)
{
    return wait_for_rest(wait, QUIET_POLLING_NS, LIMIT_SHORT_NS).is_at_rest;
}

/* Only a local meter can see the threads. */
static struct wait_outcome wait_for_threads(const struct rest_wait *wait, uint64_t limit_ns)
{
    return meter_is_local(wait->meter) ? wait_for_rest(wait, QUIET_THREADS_NS, limit_ns)
                                       : (struct wait_outcome){.is_at_rest = true};
}

/* Waiting for timers costs too much for every round. So the first round does, for both arms alike,
 * and each later one if the last showed late work. */
static bool late_work_is_expected(const struct rest_wait *wait)
{
    const struct plan *plan = wait->terms.plan;
    uint32_t late_round = wait->history->late_work_round;
    /* A wait before the phase would give back the credit that the warm-up has used up. */
    bool would_refill = plan->turns == TURNS_REFILLS && !arm_of(wait)->is_in_phase;
    return plan_burns_at_rest(plan) ||
           (wait->terms.round <= late_round + 1 && (late_round > 0 || !would_refill));
}

void rest_note_load_end(const struct rest_wait *wait)
{
    if (!late_work_is_expected(wait))
        return;
    arm_of(wait)->load_end_cpu_ns = meter_read_cpu_ns(wait->meter);
    arm_of(wait)->load_end_ns = clock_now_ns();
}

/* All that the server did since its load ended counts as late: a timer may have run out while the
 * other arm had its turn, or was waited for. If it did nothing for long enough, the wait is over.
 */
static struct wait_outcome wait_for_timers(const struct rest_wait *wait, uint64_t limit_ns)
{
    struct rest_arm *arm = arm_of(wait);
    double cpu_ns = late_work_is_expected(wait) ? meter_read_cpu_ns(wait->meter) : NAN;
    double work_ns = cpu_ns - arm->cpu_ns;
    /* The less work there was, the less can have been put off. */
    double quiet_ns = fmin(work_ns / LATE_SHARE, QUIET_TIMERS_NS);
    if (!(work_ns > 0 && quiet_ns > QUIET_THREADS_NS))
        return (struct wait_outcome){.is_at_rest = true};
    double late_ns = arm->load_end_ns ? cpu_ns - arm->load_end_cpu_ns : 0;
    bool was_quiet = arm->load_end_ns && !wait->terms.plan->pause_resting &&
                     (double)(clock_now_ns() - arm->load_end_ns) >= quiet_ns &&
                     late_ns <= REST_CORES_MAX / 2 * quiet_ns;
    struct wait_outcome outcome = was_quiet ? (struct wait_outcome){.is_at_rest = true}
                                            : wait_for_rest(wait, (uint64_t)quiet_ns, limit_ns);
    if (late_ns + outcome.cpu_ns > LATE_SHARE * work_ns + 2 * meter_step_ns(wait->meter))
        wait->history->late_work_round = wait->terms.round;
    arm->comes_to_rest |= outcome.is_at_rest && quiet_ns == QUIET_TIMERS_NS && arm->idle_cores == 0;
    return outcome;
}

static uint64_t limit_long_ns(const struct rest_wait *wait)
{
    uint64_t load_ns = clock_now_ns() - arm_of(wait)->read_at_ns;
    return least(greatest(LIMIT_PER_LOAD * load_ns, LIMIT_MIN_NS), LIMIT_MAX_NS);
}

/* Shorter for a server that has never been seen at rest. */
static uint64_t limit_usual_ns(const struct rest_wait *wait)
{
    uint64_t short_ns = greatest(LIMIT_PER_LOAD * wait->terms.plan->warmup_ns, LIMIT_SHORT_NS);
    return least(limit_long_ns(wait), arm_of(wait)->comes_to_rest ? NEVER : short_ns);
}

/* False if work of the earlier load is left. */
static bool wait_before_phase(const struct rest_wait *wait)
{
    struct rest_arm *arm = arm_of(wait);
    uint64_t limit_ns = limit_usual_ns(wait);
    struct wait_outcome outcome = wait_for_threads(wait, limit_ns);
    if (outcome.is_at_rest)
        outcome = wait_for_timers(wait, limit_ns);
    if (outcome.is_at_rest || arm->comes_to_rest)
        return outcome.is_at_rest;
    /* It was never seen at rest, so this is taken to be what it always does. */
    arm->idle_cores = outcome.cores;
    arm->spins = outcome.was_always_runnable && meter_is_local(wait->meter);
    return true;
}

/* False if work of the phase is left. `doubtful_ns` gets the CPU time that may not be the phase's.
 */
static bool wait_after_phase(const struct rest_wait *wait, double *doubtful_ns)
{
    uint64_t limit_ns = limit_usual_ns(wait);
    if (!wait_for_threads(wait, limit_long_ns(wait)).is_at_rest)
        return false;
    struct wait_outcome outcome = wait_for_timers(wait, limit_ns);
    if (outcome.is_at_rest || arm_of(wait)->comes_to_rest)
        return outcome.is_at_rest;
    /* It was never seen at rest, so this may be what it always does. */
    *doubtful_ns = outcome.cpu_ns;
    return true;
}

/* Waiting for such a server would only add to its CPU time. */
static bool server_never_rests(const struct rest_wait *wait)
{
    struct rest_arm *arm = arm_of(wait);
    /* What seemed to spin may only have been slow to start. */
    arm->spins = arm->spins && meter_has_runnable_thread(wait->meter);
    if (!arm->spins && arm->idle_cores > 0.5)
        arm->idle_cores = 0;
    return arm->spins || (wait->terms.plan->pilot[wait->arm].never_idles && !arm->comes_to_rest);
}

struct usage rest_and_read(const struct rest_wait *wait, const char **cpu_missing,
                           struct arena *arena)
{
    struct rest_arm *arm = arm_of(wait);
    bool ends_phase = arm->is_in_phase;
    /* The sampling has seen some load by now, and might keep the server from resting. */
    if (wait->terms.plan->had_pilot || ends_phase)
        meter_stop_sampling(wait->meter);
    double doubtful_ns = 0;
    bool is_done = *cpu_missing || server_never_rests(wait) ||
                   (ends_phase ? wait_after_phase(wait, &doubtful_ns) : wait_before_phase(wait));
    bool is_cut_short = await_stop(wait, 0) || deadline_passed(wait->terms.deadline_ns);

    struct usage usage;
    struct error why = {"the server was still working long after the load had ended, so what the "
                        "load cost it is not known"};
    bool is_trusted = true;
    if (ends_phase)
        is_trusted = meter_end_phase(wait->meter, &usage, &why);
    else
        usage = meter_begin_phase(wait->meter);
    reading_note(arm, usage.cpu_ns, !ends_phase);
    /* A phase that was cut short is no reason to distrust the phases before it. */
    if (is_cut_short)
        return usage;
    if (!(is_trusted && is_done) && !*cpu_missing)
        *cpu_missing = arena_string(arena, why.message);
    if (*cpu_missing)
        usage.cpu_ns = NAN;
    if (doubtful_ns > 0) {
        usage.cpu_ns -= doubtful_ns;
        usage.resolution_ns += doubtful_ns;
        usage.exit_marker = NAN; /* so that this resolution holds for the phase */
    }
    return usage;
}

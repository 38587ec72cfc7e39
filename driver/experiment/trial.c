#include "driver/experiment/trial.h"

#include <math.h>
#include <string.h>

#include "driver/experiment/planner.h"
#include "driver/load/clock.h"

#define STEP_MIN_NS (25 * NS_PER_MS)
#define STEP_MAX_NS (2 * NS_PER_S)

/* An open loop runs on until the server has caught up. One that never does is cut off here, at
 * this many times the slice. */
enum {
    OVERRUN_MAX = 10
};

static void trial_prepare(struct testbed *testbed, size_t arm, struct schedule schedule)
{
    schedule.first_seq = planner_pilot_seq(testbed->trial_counts[arm]++);
    testbed_prepare(testbed, arm, &schedule, false);
}

void trial_begin(struct trial *trial, struct testbed *testbed, const struct cast *cast,
                 enum phase phase, uint64_t requests)
{
    *trial = (struct trial){.testbed = testbed, .cast = *cast};
    trial->schedule = planner_schedule(&testbed->record->plan, phase, testbed->round_key, NEVER);
    trial->schedule.requests = requests;
    for (size_t i = 0; i < cast->count; i++)
        trial_prepare(testbed, cast->arms[i], trial->schedule);
}

static void trial_read_cpu(const struct trial *trial, double cpu_ns[ARMS_MAX])
{
    for (size_t i = 0; i < trial->cast.count; i++)
        cpu_ns[i] = testbed_peek_cpu_ns(trial->testbed, trial->cast.arms[i]);
}

bool trial_slice(struct trial *trial, size_t arm, uint64_t length_ns)
{
    if (trial->schedule.rate > 0) {
        /* Each paced slice is a schedule of its own, which is what bounds it. */
        struct schedule schedule = trial->schedule;
        schedule.duration_ns = OVERRUN_MAX * length_ns;
        schedule.requests = NEVER;
        trial_prepare(trial->testbed, arm, schedule);
    }
    double before_ns[ARMS_MAX];
    double after_ns[ARMS_MAX];
    struct load_progress progress;
    trial_read_cpu(trial, before_ns);
    uint64_t start_ns = clock_now_ns();
    bool goes_on = testbed_run_slice(
        trial->testbed, (struct load_slice){.arm = arm, .stretch = {0, length_ns, NEVER}},
        &progress);
    double wall_ns = (double)(clock_now_ns() - start_ns);
    trial_read_cpu(trial, after_ns);

    for (size_t i = 0; i < trial->cast.count; i++) {
        struct trial_account *account = &trial->accounts[trial->cast.arms[i]];
        bool is_busy = trial->cast.arms[i] == arm;
        *(is_busy ? &account->busy_cpu_ns : &account->rest_cpu_ns) += after_ns[i] - before_ns[i];
        *(is_busy ? &account->busy_ns : &account->rest_ns) += wall_ns;
    }
    struct trial_account *account = &trial->accounts[arm];
    account->has_overrun |= trial->schedule.rate > 0 && progress.is_spent;
    account->ok += progress.ok;
    account->ended += progress.ended;
    account->latency_sum_ns += progress.latency_sum_ns;
    account->measured_ns += progress.measured_ns;
    trial->made[arm] += progress.ended;
    return goes_on;
}

static bool trial_is_spent(const struct trial *trial, size_t arm)
{
    return trial->made[arm] >= trial->schedule.requests;
}

bool trial_alternate(struct trial *trial, uint64_t slice_ns, uint64_t total_ns)
{
    memset(trial->accounts, 0, sizeof trial->accounts);
    const struct cast *cast = &trial->cast;
    for (uint64_t given_ns = 0; given_ns < total_ns; given_ns += slice_ns) {
        for (size_t i = 0; i < cast->count; i++) {
            size_t arm = cast->arms[i];
            bool has_had_enough = trial->accounts[arm].busy_ns >= 2 * (double)total_ns;
            if (!trial_is_spent(trial, arm) && !has_had_enough &&
                !trial_slice(trial, arm, slice_ns))
                return false;
        }
    }
    return true;
}

double trial_latency_ns(const struct trial_account *account)
{
    return account->ok ? (double)account->latency_sum_ns / (double)account->ended : NAN;
}

double trial_worst_latency_ns(const struct trial *trial)
{
    return fmax(trial_latency_ns(&trial->accounts[0]), trial_latency_ns(&trial->accounts[1]));
}

uint64_t trial_step_ns(const struct trial *trial)
{
    double step_ns = trial->schedule.rate > 0 ? 5 * (double)NS_PER_S / trial->schedule.rate
                                              : 3 * trial_worst_latency_ns(trial);
    return (uint64_t)fmin(fmax(step_ns, (double)STEP_MIN_NS), (double)STEP_MAX_NS);
}

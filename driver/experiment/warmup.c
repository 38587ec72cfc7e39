#include "driver/experiment/warmup.h"

#include <math.h>

#include "driver/experiment/phase_length.h"

/* How long each arm is watched under load: at least; if the arms differ or are noisy, which may not
 * last; and at most. */
#define WATCH_MIN_NS (500 * NS_PER_MS)
#define WATCH_DOUBT_NS (6 * NS_PER_S)
#define WATCH_MAX_NS (30 * NS_PER_S)

enum {
    /* A runtime that is dear to start is slow to warm up, and may seem steady on the way. So it is
     * watched for this many times the CPU time of its start, and longer while it seems to compile.
     */
    WATCH_PER_START = 10,
    WATCH_PER_START_COMPILING = 60,
    WATCH_PER_PHASE = 8,
    /* An automatic warm-up takes at most this part of `max_time` for each arm. */
    MAX_TIME_PARTS = 12
};

/* One more slice for each arm, and one more point on their curve. */
static bool warmup_step(struct pilot_load *load, struct curve *curve, uint64_t *age_ns)
{
    uint64_t step_ns = pilot_load_step_ns(load);
    bool goes_on = pilot_load_alternate(load, step_ns, step_ns);
    double busy_ns = load->accounts[0].busy_ns + load->accounts[1].busy_ns;
    *age_ns += (uint64_t)busy_ns / load->group.count;
    struct curve_point point = {.age_ns = *age_ns,
                                .requests = greatest(load->made[0], load->made[1])};
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        const struct pilot_account *account = &load->accounts[arm];
        point.latency_ns[arm] = pilot_load_cost_ns(load, arm);
        point.cpu_ns[arm] = (account->busy_cpu_ns + account->rest_cpu_ns) / (double)account->ok;
        point.rest_cores = fmax(point.rest_cores, account->rest_cpu_ns / account->rest_ns);
    }
    curve_add(curve, point);
    return goes_on;
}

/* A few slices may hold the one stall of a quiet machine, so noise that asks for long phases has to
 * be seen for several times as long. */
static bool warmup_noise_is_unsure(const struct testbed *testbed,
                                   const struct curve_reading *reading)
{
    struct pilot_extras seen = {.latency = reading->latency, .cpu = reading->cpu};
    double asked_ns = 0;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        asked_ns =
            fmax(asked_ns, phase_quiet_ns(&testbed->plan, phase, &testbed->scenario->rules, &seen));
    return testbed->scenario->load.duration_ns == TIME_AUTO && !testbed->plan.soak_ns &&
           reading->ratios_ns < WATCH_PER_PHASE * asked_ns;
}

static bool warmup_is_over(struct testbed *testbed, const struct curve *curve, uint64_t age_ns)
{
    struct plan *plan = &testbed->plan;
    if (plan->warmup_ns != TIME_AUTO)
        return age_ns >= plan->warmup_ns;
    struct curve_reading reading = curve_read(curve);
    if (age_ns >= least(WATCH_MAX_NS, plan->max_time_ns / MAX_TIME_PARTS)) {
        plan->warmup_gave_up |= !reading.is_steady;
        return true;
    }
    /* Servers that have only failed have nothing to warm up. */
    if (isnan(reading.warmup_ns[0]) && isnan(reading.warmup_ns[1]))
        return age_ns >= WATCH_MIN_NS && age_ns > 2 * curve->points[0].age_ns;
    const struct round_arm *arms = testbed->round->arms;
    double start_ns = fmax(arms[0].startup_cpu_ns, arms[1].startup_cpu_ns);
    double watch_ns = reading.arms_differ || warmup_noise_is_unsure(testbed, &reading)
                          ? WATCH_DOUBT_NS
                          : WATCH_MIN_NS;
    double starts = reading.works_at_rest ? WATCH_PER_START_COMPILING : WATCH_PER_START;
    return reading.is_steady && (double)age_ns >= fmax(watch_ns, starts * start_ns);
}

bool warmup_run(struct pilot_load *load, struct pilot_extras *extras)
{
    struct testbed *testbed = load->testbed;
    struct plan *plan = &testbed->plan;
    struct curve curve = {0};
    uint64_t age_ns = 0;
    bool goes_on = true;
    testbed->is_warming = true;
    while (goes_on && !warmup_is_over(testbed, &curve, age_ns))
        goes_on = warmup_step(load, &curve, &age_ns);
    testbed->is_warming = false;

    struct curve_reading reading = curve_read(&curve);
    extras->warmup_requests = curve_requests_at(
        &curve, WARMUP_ALLOWANCE * fmax(reading.warmup_ns[0], reading.warmup_ns[1]));
    curve_free(&curve);
    double at_once = plan->users ? plan->users : plan->connections * plan->streams;
    if (!pilot_load_is_paced(load))
        extras->usual_latency_ns = fmax(extras->usual_latency_ns, reading.cost_ns * at_once);
    extras->latency = reading.latency;
    extras->cpu = reading.cpu;
    extras->warming_rest_cores = reading.rest_cores;
    if (plan->warmup_ns != TIME_AUTO)
        return goes_on;
    for (size_t i = 0; i < load->group.count; i++)
        plan->pilot[load->group.arms[i]].warmup_ns = reading.warmup_ns[load->group.arms[i]];
    plan->age_change = reading.age_change;
    /* Where requests come at a fixed rate, a longer wait is no loss of throughput. */
    if (pilot_load_is_paced(load) && plan->age_change.metric == METRIC_THROUGHPUT)
        plan->age_change = (struct age_change){plan->age_change.until_ns, METRIC_LATENCY_MEAN,
                                               1 / (1 + plan->age_change.young) - 1,
                                               1 / (1 + plan->age_change.steady) - 1};
    return goes_on;
}

#include "driver/experiment/planner.h"

#include <math.h>

#include "compare/judge/verdict.h"
#include "scenarios/base/random.h"

#define SLICE_MIN_NS (20 * NS_PER_MS)
#define PHASE_MIN_NS (160 * NS_PER_MS)
/* Work that is still put off when a phase ends is missing from its throughput. */
#define PHASE_MIN_DEFERRING_NS (4 * PHASE_MIN_NS)
#define WARMUP_MIN_NS (40 * NS_PER_MS)
/* The pilot times the way to within 10% of full speed; this covers the rest. */
#define WARMUP_ALLOWANCE 1.5
/* To use up the credit that a server has saved at rest, as a rate limiter does. */
#define WARMUP_TO_DRAIN_NS NS_PER_S
/* Short slices overstate stalls that come on a clock, and those decide a tail. */
#define TAIL_SLICE_NS NS_PER_S
#define TAIL_QUANTILE 0.9
/* Each schedule has its own block of ${seq}. Powers of ten show in a log which block a request is
 * from, and all values stay below 2^53. */
#define SEQ_BLOCK UINT64_C(10000000000)
#define SEQ_PILOT (100000 * SEQ_BLOCK)

enum {
    PHASE_MIN_REQUESTS = 200,
    PHASE_METER_STEPS = 200,
    /* With fewer, the meter's rounding alone is wider than any usual margin. */
    PHASE_METER_STEPS_MIN = 50,
    SAMPLES_BEYOND_QUANTILE = 100,
    /* A round that spends seconds on starting and warming up should not measure for an instant. */
    OVERHEAD_PER_PHASE = 4,
};

static enum turns planner_turns(const struct scenario *scenario)
{
    if (scenario->arm_count == 1)
        return TURNS_ONE_ARM;
    if (scenario->experiment.exclusive)
        return TURNS_EXCLUSIVE;
    return scenario->experiment.slice_ns == 0 ? TURNS_ASKED : TURNS_SLICED;
}

struct plan planner_draft(const struct scenario *scenario, const struct pinning *pinning,
                          uint64_t seed)
{
    const struct load_settings *load = &scenario->load;
    const char *const *hooks = scenario->hooks.commands;
    bool keeps_awake = cpus_count(&pinning->awake) > 0;
    struct plan plan = {
        .method = scenario->arm_count > 1 || keeps_awake ? METHOD_LATEST : METHOD_FOUR_LOOKS,
        .protocol = scenario->protocol,
        .is_tls = scenario->arms[0].url.is_tls,
        .connections = load->connections,
        .streams = load->streams,
        .threads = pinning->threads,
        .driver_cpus = pinning->driver,
        .server_cpus = pinning->server,
        .keeps_awake = keeps_awake,
        .seed = seed,
        .timeout_ns = load->timeout_ns,
        .warmup_ns = load->warmup_ns,
        .rate = load->rate_mode == RATE_FIXED ? load->rate : NAN,
        .rate_from_pilot = load->rate_mode == RATE_BOTH_PHASES,
        .ramp = load->ramp,
        .arrivals = load->arrivals,
        .requests = load->requests,
        .turns = planner_turns(scenario),
        .is_profiled = hooks[HOOK_BEFORE_PHASE] || hooks[HOOK_AFTER_PHASE],
        .restarts = scenario->experiment.restart == RESTART_ROUND,
        .rounds = scenario->experiment.rounds,
        .max_time_ns = scenario->experiment.max_time_ns,
    };
    struct phase_plan phase = {true, load->duration_ns,
                               plan.turns == TURNS_SLICED ? scenario->experiment.slice_ns : 0};
    if (load->rate_mode != RATE_FIXED)
        plan.phases[PHASE_SATURATION] = phase;
    if (load->rate_mode != RATE_MAX)
        plan.phases[PHASE_EQUAL_LOAD] = phase;
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        plan.pilot[arm] = (struct pilot_arm){NAN, NAN, NAN, NAN, NAN, false};
    /* One arm that restarts beside one that stays warm would not be a fair pair. */
    for (size_t arm = 0; arm < scenario->arm_count; arm++)
        plan.restarts &= scenario->arms[arm].start != NULL;
    return plan;
}

bool planner_needs_pilot(const struct scenario *scenario)
{
    return scenario->arm_count > 1 || scenario->load.warmup_ns == TIME_AUTO ||
           (scenario->load.duration_ns == TIME_AUTO && scenario->load.requests == 0);
}

enum phase planner_first_phase(const struct plan *plan)
{
    return plan->phases[PHASE_SATURATION].is_run ? PHASE_SATURATION : PHASE_EQUAL_LOAD;
}

bool planner_is_cold(const struct plan *plan)
{
    return plan->requests > 0 && plan->warmup_ns == 0 && plan->restarts;
}

/* A server that saves up credit at rest must get no rest between its warm-up and its phases. */
bool planner_is_one_by_one(const struct plan *plan)
{
    return plan->turns == TURNS_EXCLUSIVE || plan->turns == TURNS_REFILLS;
}

/* A warm-up must not be harder than the first stage. */
static double planner_opening_rate(const struct plan *plan)
{
    for (size_t i = 0; i < plan->ramp.count; i++) {
        const struct ramp_stage *stage = &plan->ramp.stages[i];
        if (stage->from_rate + stage->to_rate > 0)
            return stage->from_rate > 0 ? stage->from_rate : stage->to_rate / 2;
    }
    return plan->rate;
}

struct schedule planner_schedule(const struct plan *plan, enum phase phase, uint64_t round_key,
                                 uint64_t duration_ns)
{
    return (struct schedule){.key = random_at(round_key, phase),
                             .rate = phase == PHASE_EQUAL_LOAD ? planner_opening_rate(plan) : 0,
                             .arrivals = plan->arrivals,
                             .duration_ns = duration_ns,
                             .requests = NEVER};
}

uint64_t planner_first_seq(const struct plan *plan, size_t round, enum phase phase, bool is_warmup)
{
    uint64_t block = (round - 1) * 2 * PHASE_COUNT + (phase != planner_first_phase(plan));
    return (is_warmup ? block + PHASE_COUNT : block) * SEQ_BLOCK;
}

uint64_t planner_pilot_seq(uint32_t schedule_number)
{
    return SEQ_PILOT + schedule_number * SEQ_BLOCK;
}

static uint64_t planner_slice_ns(enum phase phase, double latency_ns)
{
    /* A closed loop's start and drain are accounted for, so it can do with shorter slices, which
     * cancel more of the machine's drift. */
    double latencies = phase == PHASE_SATURATION ? 4 : 20;
    double slice_ms = ceil(latency_ns * latencies / (double)NS_PER_MS);
    return (uint64_t)fmax(slice_ms * (double)NS_PER_MS, (double)SLICE_MIN_NS);
}

/* fmin() and fmax() pass over NaN, so an arm that had no successes has no say. */

static double planner_slowest_throughput(const struct plan *plan)
{
    double slowest = fmin(plan->pilot[0].throughput, plan->pilot[1].throughput);
    return slowest > 0 ? slowest : PHASE_MIN_REQUESTS * 4;
}

void planner_choose_rate(struct plan *plan)
{
    if (!plan->rate_from_pilot)
        return;
    double half = planner_slowest_throughput(plan) / 2;
    double third_digit = pow(10, floor(log10(half)) - 2);
    plan->rate = round(half / third_digit) * third_digit;
}

/* The highest quantile of latency that a gate or a limit depends on, or 0. */
static double planner_judged_quantile(const struct rules *rules)
{
    double quantile = 0;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (rules->gates[metric].origin != GATE_OFF || rules->limits[metric].has_max)
            quantile = fmax(quantile, metric_info(metric)->quantile);
    return quantile;
}

static uint64_t planner_round_up(double time_ns, uint64_t step_ns)
{
    return (uint64_t)ceil(fmin(time_ns, 0x1p60) / (double)step_ns) * step_ns;
}

/* At saturation a server is twice as busy as at equal load, so its CPU meter takes as many steps in
 * half the time. */
static double planner_phase_share(const struct plan *plan, enum phase phase)
{
    if (!plan->phases[phase].is_run)
        return 0;
    return phase == PHASE_SATURATION && plan->phases[PHASE_EQUAL_LOAD].is_run ? 0.5 : 1;
}

/* The length that the CPU meter asks for, as far as `max_time` then still holds the rounds that a
 * verdict takes. Zero if what it holds would be of no use. */
static double planner_metered_ns(const struct plan *plan, const struct scenario *scenario,
                                 const struct pilot_extras *extras)
{
    double arms = (double)scenario->arm_count;
    double rounds = plan->rounds ? plan->rounds : arms > 1 ? LOOK_PASS_ROUNDS : 1;
    /* A quarter is left for the pilot, and for the waits between phases. */
    double round_ns = 0.75 * (double)plan->max_time_ns / rounds;
    double arm_ns = (round_ns - (double)extras->startup_ns) / arms - (double)plan->warmup_ns;
    double affordable_ns = arm_ns / (planner_phase_share(plan, PHASE_SATURATION) +
                                     planner_phase_share(plan, PHASE_EQUAL_LOAD));
    if (!(affordable_ns >= PHASE_METER_STEPS_MIN * extras->resolution_ns))
        return 0;
    return fmin(affordable_ns, PHASE_METER_STEPS * extras->resolution_ns);
}

static void planner_finish_phase(struct plan *plan, enum phase phase,
                                 const struct scenario *scenario, const struct pilot_extras *extras)
{
    struct phase_plan *own = &plan->phases[phase];
    bool is_paced = phase == PHASE_EQUAL_LOAD;
    bool gives_latency = is_paced || !plan->phases[PHASE_EQUAL_LOAD].is_run;
    double quantile = gives_latency ? planner_judged_quantile(&scenario->rules) : 0;
    double gap_ns = (double)NS_PER_S / (is_paced ? plan->rate : planner_slowest_throughput(plan));
    double latency_ns = fmax(plan->pilot[0].latency_ns, plan->pilot[1].latency_ns);
    if (is_paced && !isnan(extras->paced_latency_ns))
        latency_ns = extras->paced_latency_ns;

    uint64_t slice_ns = planner_slice_ns(phase, latency_ns);
    if (quantile >= TAIL_QUANTILE)
        slice_ns = greatest(slice_ns, TAIL_SLICE_NS);
    if (plan->turns != TURNS_SLICED)
        own->slice_ns = 0;
    else if (own->slice_ns == TIME_AUTO)
        own->slice_ns = slice_ns;
    else
        slice_ns = own->slice_ns;

    if (plan->requests > 0) {
        own->duration_ns = plan->had_pilot || is_paced
                               ? planner_round_up(gap_ns * (double)plan->requests, NS_PER_MS)
                               : 0;
    } else if (own->duration_ns == TIME_AUTO) {
        double requests = fmax(PHASE_MIN_REQUESTS, SAMPLES_BEYOND_QUANTILE / (1 - quantile));
        uint64_t shortest_ns = plan_burns_at_rest(plan) ? PHASE_MIN_DEFERRING_NS : PHASE_MIN_NS;
        double length_ns = fmax(requests * gap_ns, (double)shortest_ns);
        length_ns =
            fmax(length_ns, ((double)plan->warmup_ns + (double)extras->startup_ns / ARMS_MAX) /
                                OVERHEAD_PER_PHASE);
        length_ns = fmax(length_ns, planner_phase_share(plan, phase) *
                                        planner_metered_ns(plan, scenario, extras));
        own->duration_ns = planner_round_up(length_ns, slice_ns);
    }
}

static uint64_t planner_warmup_ns(const struct plan *plan)
{
    double latency_ns = fmax(plan->pilot[0].latency_ns, plan->pilot[1].latency_ns);
    double warmup_ns = fmax((double)WARMUP_MIN_NS, 2 * latency_ns);
    /* Servers that stay up were warmed by the pilot; only their new connections are not. */
    if (plan->restarts)
        warmup_ns = fmax(warmup_ns, WARMUP_ALLOWANCE *
                                        fmax(plan->pilot[0].warmup_ns, plan->pilot[1].warmup_ns));
    if (plan->turns == TURNS_REFILLS)
        warmup_ns = fmax(warmup_ns, (double)WARMUP_TO_DRAIN_NS);
    return planner_round_up(warmup_ns, SLICE_MIN_NS);
}

void planner_finish(struct plan *plan, const struct scenario *scenario,
                    const struct pilot_extras *extras)
{
    planner_choose_rate(plan);
    if (plan->warmup_ns == TIME_AUTO)
        plan->warmup_ns = planner_warmup_ns(plan);
    uint64_t arm_ns = plan->warmup_ns;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        if (plan->phases[phase].is_run)
            planner_finish_phase(plan, phase, scenario, extras);
        arm_ns += plan->phases[phase].duration_ns;
    }
    plan->round_estimate_ns =
        arm_ns * scenario->arm_count + (plan->restarts ? extras->startup_ns : 0);
}

void planner_give_up(struct plan *plan, const struct scenario *scenario,
                     const struct pilot_extras *extras)
{
    planner_finish(plan, scenario, extras);
    if (plan->rate_from_pilot)
        plan->rate = NAN;
}

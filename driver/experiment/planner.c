#include "driver/experiment/planner.h"

#include <math.h>

#include "compare/judge/verdict.h"
#include "scenarios/base/random.h"

#define SLICE_MIN_NS (20 * NS_PER_MS)
#define PHASE_MIN_NS (120 * NS_PER_MS)
/* Work that is still put off when a phase ends is missing from its throughput. */
#define PHASE_MIN_DEFERRING_NS (640 * NS_PER_MS)
#define WARMUP_MIN_NS (40 * NS_PER_MS)
/* Two warm-ups at once take as long as one with cores to spare, and as two with none. */
#define WARMUPS_TOGETHER 1.5
/* Rounds that spread this much, against the distance that they must resolve, decide after some 25,
 * and nearly always by the last look. */
#define NOISE_PER_DISTANCE 1.25
/* Where the usual rounds of a pass would take longer, fewer may do. */
#define PATIENCE_NS (120 * NS_PER_S)
/* To use up the credit that a server has saved at rest, as a rate limiter does. */
#define WARMUP_TO_DRAIN_NS NS_PER_S
/* Short slices overstate stalls that come on a clock, and those decide a tail. */
#define TAIL_SLICE_NS NS_PER_S
#define TAIL_QUANTILE 0.9
/* How many errors a phase would hold, if a candidate failed just as often as its gate allows. */
#define ERRORS_AT_MARGIN 0.2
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
    OVERHEAD_PER_PHASE = 12,
    SOAK_ROUNDS = 32, /* or one a second, if that is fewer */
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
        .soak_ns = scenario->experiment.soak_ns,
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

struct pilot_extras planner_no_extras(void)
{
    return (struct pilot_extras){NAN, NAN, NAN, 0, {NAN, NAN}, {NAN, NAN}, 0, 0};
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

static bool planner_judges_tail(const struct rules *rules)
{
    for (size_t i = 0; i < rules_count(rules); i++) {
        struct metric_rule rule = rules_at(rules, i);
        if ((rule.gate.origin != GATE_OFF || rule.limit.has_max) &&
            metric_info(rule.metric)->quantile >= TAIL_QUANTILE)
            return true;
    }
    return false;
}

/* How many requests a phase needs, so that the rounds of a pass can show that no request of the mix
 * fails more than a gate that the user set allows. */
static double planner_requests_for_errors(const struct scenario *scenario)
{
    double most = 0;
    for (size_t i = 0; i < rules_count(&scenario->rules); i++) {
        struct metric_rule rule = rules_at(&scenario->rules, i);
        if (rule.metric == METRIC_ERROR_RATE && rule.gate.origin == GATE_USER &&
            rule.gate.margin > 0)
            most = fmax(most, ERRORS_AT_MARGIN / rule.gate.margin /
                                  scenario_request_share(scenario, rule.request));
    }
    return most;
}

static uint64_t planner_round_up(double time_ns, uint64_t step_ns)
{
    return (uint64_t)ceil(fmin(time_ns, 0x1p60) / (double)step_ns) * step_ns;
}

/* Whether CPU per request and latency are taken from this phase. */
static bool planner_gives_costs(const struct plan *plan, enum phase phase)
{
    return phase == (plan->phases[PHASE_EQUAL_LOAD].is_run ? PHASE_EQUAL_LOAD : PHASE_SATURATION);
}

/* At saturation a server is twice as busy as at equal load, so its CPU meter takes as many steps in
 * half the time. */
static double planner_phase_share(const struct plan *plan, enum phase phase)
{
    if (!plan->phases[phase].is_run)
        return 0;
    return phase == PHASE_SATURATION && plan->phases[PHASE_EQUAL_LOAD].is_run ? 0.5 : 1;
}

/* The longest phase with which `max_time` still holds the rounds that a verdict takes. */
static double planner_affordable_ns(const struct plan *plan, const struct scenario *scenario,
                                    const struct pilot_extras *extras)
{
    double arms = (double)scenario->arm_count;
    double rounds = plan->rounds ? plan->rounds : arms > 1 ? ROUNDS_TO_PASS : 1;
    /* A quarter is left for the pilot, and for the waits between phases. */
    double round_ns = 0.75 * (double)plan->max_time_ns / rounds;
    double arm_ns = (round_ns - (double)extras->startup_ns) / arms - (double)plan->warmup_ns;
    return arm_ns / (planner_phase_share(plan, PHASE_SATURATION) +
                     planner_phase_share(plan, PHASE_EQUAL_LOAD));
}

/* The length that the CPU meter asks for. Zero if what can be afforded would be of no use. */
static double planner_metered_ns(const struct pilot_extras *extras, double affordable_ns)
{
    return affordable_ns >= PHASE_METER_STEPS_MIN * extras->resolution_ns
               ? PHASE_METER_STEPS * extras->resolution_ns
               : 0;
}

/* The length at which the noise within a round is small beside the distance between the change and
 * the gate's margin. */
static double planner_resolving_ns(struct gate gate, struct ratio ratio)
{
    double distance = fmax(gate.margin, fabs(ratio.level - gate.margin)) * NOISE_PER_DISTANCE;
    return gate.origin != GATE_OFF && ratio.noise_ns > 0 ? ratio.noise_ns / (distance * distance)
                                                         : 0;
}

/* If starts differ by more than that noise, longer phases would not help, and the looks add rounds.
 * Phases never take so long that the last look is out of reach. */
double planner_quiet_ns(const struct plan *plan, enum phase phase, const struct rules *rules,
                        const struct pilot_extras *extras)
{
    double length_ns = 0;
    if (phase == PHASE_SATURATION && plan->phases[phase].is_run)
        length_ns = planner_resolving_ns(rules->gates[METRIC_THROUGHPUT], extras->latency);
    if (planner_gives_costs(plan, phase))
        length_ns = fmax(length_ns,
                         planner_resolving_ns(rules->gates[METRIC_CPU_PER_REQUEST], extras->cpu));
    return fmin(length_ns, (double)plan->max_time_ns / ROUNDS_MAX / ARMS_MAX / PHASE_COUNT);
}

/* What a round spends on other things than its phases. */
static double planner_overhead_ns(const struct plan *plan, const struct scenario *scenario,
                                  const struct pilot_extras *extras)
{
    double warmups = plan->warmup_requests ? WARMUPS_TOGETHER : (double)scenario->arm_count;
    return (plan->restarts ? (double)extras->startup_ns : 0) + warmups * (double)plan->warmup_ns;
}

static double planner_gap_ns(const struct plan *plan, enum phase phase)
{
    return (double)NS_PER_S /
           (phase == PHASE_EQUAL_LOAD ? plan->rate : planner_slowest_throughput(plan));
}

/* The longest of what the servers need in any case, and of what the gates and the meter ask for. */
static double planner_length_ns(const struct plan *plan, enum phase phase,
                                const struct scenario *scenario, const struct pilot_extras *extras)
{
    double gap_ns = planner_gap_ns(plan, phase);
    uint64_t shortest_ns = plan_burns_at_rest(plan) ? PHASE_MIN_DEFERRING_NS : PHASE_MIN_NS;
    double length_ns = fmax(PHASE_MIN_REQUESTS * gap_ns, (double)shortest_ns);
    length_ns = fmax(length_ns, planner_overhead_ns(plan, scenario, extras) / OVERHEAD_PER_PHASE);
    length_ns = fmax(length_ns, planner_quiet_ns(plan, phase, &scenario->rules, extras));

    double share = planner_phase_share(plan, phase);
    double affordable_ns = planner_affordable_ns(plan, scenario, extras);
    double asked_ns = fmax(share * planner_metered_ns(extras, affordable_ns),
                           planner_requests_for_errors(scenario) * gap_ns);
    if (planner_gives_costs(plan, phase))
        asked_ns =
            fmax(asked_ns, SAMPLES_BEYOND_QUANTILE * scenario_requests_per_tail(scenario) * gap_ns);
    return fmax(length_ns, fmin(asked_ns, share * affordable_ns));
}

/* The phases share a soak equally. */
static double planner_soak_length_ns(const struct plan *plan)
{
    double phases = plan->phases[PHASE_SATURATION].is_run + plan->phases[PHASE_EQUAL_LOAD].is_run;
    double arm_ns = (double)plan->soak_ns / plan->rounds / ARMS_MAX - (double)plan->warmup_ns;
    return fmax(arm_ns / phases, (double)greatest(plan->warmup_ns, SLICE_MIN_NS));
}

static void planner_finish_phase(struct plan *plan, enum phase phase,
                                 const struct scenario *scenario, const struct pilot_extras *extras)
{
    struct phase_plan *own = &plan->phases[phase];
    bool is_paced = phase == PHASE_EQUAL_LOAD;
    double latency_ns = fmax(plan->pilot[0].latency_ns, plan->pilot[1].latency_ns);
    /* One slow moment of the pilot's must not make every slice long. */
    if (!is_paced)
        latency_ns = fmin(latency_ns, extras->usual_latency_ns);
    if (is_paced && !isnan(extras->paced_latency_ns))
        latency_ns = extras->paced_latency_ns;
    double length_ns = plan->soak_ns ? planner_soak_length_ns(plan)
                                     : planner_length_ns(plan, phase, scenario, extras);

    uint64_t slice_ns = planner_slice_ns(phase, latency_ns);
    if (planner_gives_costs(plan, phase) && planner_judges_tail(&scenario->rules))
        slice_ns = greatest(slice_ns, plan->soak_ns ? least(TAIL_SLICE_NS, (uint64_t)length_ns)
                                                    : TAIL_SLICE_NS);
    if (plan->turns != TURNS_SLICED)
        own->slice_ns = 0;
    else if (own->slice_ns == TIME_AUTO)
        own->slice_ns = slice_ns;
    else
        slice_ns = own->slice_ns;

    if (plan->requests > 0)
        own->duration_ns =
            plan->had_pilot || is_paced
                ? planner_round_up(planner_gap_ns(plan, phase) * (double)plan->requests, NS_PER_MS)
                : 0;
    else if (own->duration_ns == TIME_AUTO)
        own->duration_ns = planner_round_up(length_ns, slice_ns);
}

static void planner_finish_warmup(struct plan *plan, const struct pilot_extras *extras)
{
    double latency_ns = fmax(plan->pilot[0].latency_ns, plan->pilot[1].latency_ns);
    double warmup_ns = fmax((double)WARMUP_MIN_NS, 2 * latency_ns);
    double own_ns = WARMUP_ALLOWANCE * fmax(plan->pilot[0].warmup_ns, plan->pilot[1].warmup_ns);
    double apart_ns = WARMUP_ALLOWANCE * (double)plan->age_change.until_ns;
    /* Servers that stay up were warmed by the pilot; only their new connections are not. */
    if (plan->restarts) {
        /* A difference may go by the clock, and in the pilot half of the time was the other's. */
        if (own_ns > fmax(warmup_ns, 2 * apart_ns) && plan->turns == TURNS_SLICED &&
            plan->phases[PHASE_SATURATION].is_run) {
            plan->warmup_requests = extras->warmup_requests;
            plan->warmup_rest = fmin(extras->warming_rest_cores, 1);
        }
        warmup_ns = fmax(warmup_ns, fmax(own_ns, apart_ns));
    }
    if (plan->turns == TURNS_REFILLS)
        warmup_ns = fmax(warmup_ns, (double)WARMUP_TO_DRAIN_NS);
    plan->warmup_ns = planner_round_up(warmup_ns, SLICE_MIN_NS);
}

/* A slice at saturation lasts until its last reply. */
static double planner_phase_wall_ns(const struct plan *plan, enum phase phase, size_t arm)
{
    const struct phase_plan *own = &plan->phases[phase];
    double slices = own->slice_ns ? (double)own->duration_ns / (double)own->slice_ns : 1;
    bool drains = own->is_run && phase == PHASE_SATURATION && !plan->requests;
    return (double)own->duration_ns + (drains ? slices * fmax(plan->pilot[arm].latency_ns, 0) : 0);
}

void planner_finish(struct plan *plan, const struct scenario *scenario,
                    const struct pilot_extras *extras)
{
    planner_choose_rate(plan);
    /* A soak's servers have had the warm-up that was asked for, in the pilot. */
    if (plan->warmup_ns == TIME_AUTO || (plan->soak_ns && plan->warmup_ns > 0))
        planner_finish_warmup(plan, extras);
    if (plan->soak_ns)
        plan->rounds =
            (uint32_t)least(greatest(plan->soak_ns / NS_PER_S, ROUNDS_FOR_SHAPE), SOAK_ROUNDS);
    double round_ns = planner_overhead_ns(plan, scenario, extras);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        if (plan->phases[phase].is_run)
            planner_finish_phase(plan, phase, scenario, extras);
        for (size_t arm = 0; arm < scenario->arm_count; arm++)
            round_ns += planner_phase_wall_ns(plan, phase, arm);
    }
    plan->round_estimate_ns = (uint64_t)round_ns;
    if (!plan->rounds)
        plan->pass_rounds =
            (uint32_t)fmin(fmax((double)PATIENCE_NS / round_ns, ROUNDS_FOR_SHAPE), ROUNDS_TO_PASS);
}

void planner_give_up(struct plan *plan, const struct scenario *scenario,
                     const struct pilot_extras *extras)
{
    planner_finish(plan, scenario, extras);
    if (plan->rate_from_pilot)
        plan->rate = NAN;
}

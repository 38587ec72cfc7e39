#include "driver/experiment/phase_length.h"

#include <math.h>

#include "compare/judge/verdict.h"
#include "scenarios/base/units.h"

#define PHASE_MIN_NS (120 * NS_PER_MS)
/* Work that is still put off when a phase ends is missing from its throughput. */
#define PHASE_MIN_DEFERRING_NS (640 * NS_PER_MS)
/* Rounds that spread this much, against the distance that they must resolve, decide after some 25,
 * and nearly always by the last look. */
#define NOISE_PER_DISTANCE 1.25
/* A short pilot misses the rare pauses that make even a quiet machine's shortest phase 1% off. */
#define NOISE_MIN_NS (0.01 * 0.01 * PHASE_MIN_NS)
/* How many errors a phase would hold, if a candidate failed just as often as its gate allows. */
#define ERRORS_AT_MARGIN 0.2

enum {
    PHASE_METER_STEPS = 200,
    /* With fewer, the meter's rounding alone is wider than any usual margin. */
    PHASE_METER_STEPS_MIN = 50,
    SAMPLES_BEYOND_QUANTILE = 100,
    /* The load rises for the length of a journey, and then is steady. */
    JOURNEYS_PER_PHASE = 2,
    /* A round that spends seconds on starting and warming up should not measure for an instant. */
    OVERHEAD_PER_PHASE = 12,
};

/* How many requests a phase needs, so that the rounds of a pass can show that no request of the mix
 * fails more than a gate that the user set allows. */
static double phase_requests_for_errors(const struct scenario *scenario)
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

/* At saturation a server is twice as busy as at equal load, so its CPU meter takes as many steps in
 * half the time. */
static double phase_share(const struct plan *plan, enum phase phase)
{
    if (!plan->phases[phase].is_run)
        return 0;
    return phase == PHASE_SATURATION && plan->phases[PHASE_EQUAL_LOAD].is_run ? 0.5 : 1;
}

/* The longest phase with which `max_time` still holds the rounds that a verdict takes. */
static double phase_affordable_ns(const struct plan *plan, const struct scenario *scenario,
                                  const struct pilot_extras *extras)
{
    double arms = (double)scenario->arm_count;
    double rounds = plan->rounds ? plan->rounds : arms > 1 ? ROUNDS_TO_PASS : 1;
    /* A quarter is left for the pilot, and for the waits between phases. */
    double round_ns = 0.75 * (double)plan->max_time_ns / rounds;
    double arm_ns = (round_ns - (double)extras->startup_ns) / arms - (double)plan->warmup_ns;
    return arm_ns / (phase_share(plan, PHASE_SATURATION) + phase_share(plan, PHASE_EQUAL_LOAD));
}

/* The length that the CPU meter asks for. Zero if what can be afforded would be of no use. */
static double phase_metered_ns(const struct pilot_extras *extras, double affordable_ns)
{
    return affordable_ns >= PHASE_METER_STEPS_MIN * extras->resolution_ns
               ? PHASE_METER_STEPS * extras->resolution_ns
               : 0;
}

/* The length at which the noise within a round is small beside the distance between the change and
 * the gate's margin. */
static double phase_resolving_ns(struct gate gate, struct ratio ratio)
{
    if (gate.origin == GATE_OFF || !(ratio.noise_ns > 0))
        return 0;
    double distance = fmax(gate.margin, fabs(ratio.level - gate.margin));
    return fmax(ratio.noise_ns / (distance * distance),
                NOISE_MIN_NS / (gate.margin * gate.margin)) /
           (NOISE_PER_DISTANCE * NOISE_PER_DISTANCE);
}

/* If starts differ by more than that noise, longer phases would not help, and the looks add rounds.
 * Phases never take so long that the last look is out of reach. */
double phase_quiet_ns(const struct plan *plan, enum phase phase, const struct rules *rules,
                      const struct pilot_extras *extras)
{
    double length_ns = 0;
    if (phase == PHASE_SATURATION && plan->phases[phase].is_run)
        length_ns = phase_resolving_ns(rules->gates[METRIC_THROUGHPUT], extras->latency);
    if (phase == plan_cost_phase(plan))
        length_ns =
            fmax(length_ns, phase_resolving_ns(rules->gates[METRIC_CPU_PER_REQUEST], extras->cpu));
    return fmin(length_ns, (double)plan->max_time_ns / ROUNDS_MAX / ARMS_MAX / PHASE_COUNT);
}

double phase_length_ns(const struct plan *plan, enum phase phase, const struct scenario *scenario,
                       const struct pilot_extras *extras, struct round_costs costs)
{
    double gap_ns = costs.gap_ns;
    uint64_t shortest_ns = plan_burns_at_rest(plan) ? PHASE_MIN_DEFERRING_NS : PHASE_MIN_NS;
    double length_ns = fmax(PHASE_MIN_REQUESTS * gap_ns, (double)shortest_ns);
    length_ns = fmax(length_ns, costs.overhead_ns / OVERHEAD_PER_PHASE);
    length_ns = fmax(length_ns, phase_quiet_ns(plan, phase, &scenario->rules, extras));

    double share = phase_share(plan, phase);
    double affordable_ns = phase_affordable_ns(plan, scenario, extras);
    double asked_ns = fmax(share * phase_metered_ns(extras, affordable_ns),
                           phase_requests_for_errors(scenario) * gap_ns);
    asked_ns = fmax(asked_ns, JOURNEYS_PER_PHASE * plan->think_ns);
    if (phase == plan_cost_phase(plan))
        asked_ns =
            fmax(asked_ns, SAMPLES_BEYOND_QUANTILE * scenario_requests_per_tail(scenario) * gap_ns);
    return fmax(length_ns, fmin(asked_ns, share * affordable_ns));
}

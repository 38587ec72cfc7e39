#include "driver/experiment/capacity.h"

#include <math.h>

#include "driver/load/clock.h"
#include "scenarios/base/units.h"

#define TRIAL_NS (2 * NS_PER_S)
#define TRIAL_MAX_S 30.0
/* A queue for the connections forms only once each has been used several times. */
#define TRIAL_LATENCIES 20

size_t capacity_cases_max(const struct scenario *scenario)
{
    return scenario->arm_count * (1 + search_trials_max(scenario->experiment.rounds));
}

static uint64_t capacity_length_ns(const struct scenario *scenario, const struct capacity_arm *arm,
                                   double rate)
{
    if (scenario->load.duration_ns != TIME_AUTO)
        return scenario->load.duration_ns;
    if (arm->attempt_count == 0 || rate == 0)
        return TRIAL_NS;
    double needed_s = ceil(fmax(capacity_samples_needed(&scenario->rules) / rate,
                                TRIAL_LATENCIES * arm->attempts[0].p50_ns / (double)NS_PER_S));
    return greatest(TRIAL_NS, (uint64_t)fmin(needed_s, TRIAL_MAX_S) * NS_PER_S);
}

/* The scenario for one arm alone, at a rate or, for NaN, in a closed loop. */
static struct scenario capacity_scenario(const struct scenario *scenario, size_t arm, double rate,
                                         size_t number, struct arena *arena)
{
    struct scenario trial = *scenario;
    trial.arm_count = 1;
    trial.arms[0] = scenario->arms[arm];
    trial.arms[1] = (struct arm){0};
    trial.name =
        arena_format(arena, "%s, %s, trial %zu", scenario->name, trial.arms[0].name, number);
    trial.params = (struct pairs){0};
    for (size_t i = 0; i < scenario->params.count; i++)
        pairs_add(&trial.params, arena, scenario->params.items[i].key,
                  scenario->params.items[i].value);
    pairs_add(&trial.params, arena, CAPACITY_PARAM_SCENARIO, scenario->name);
    pairs_add(&trial.params, arena, CAPACITY_PARAM_REPETITIONS,
              arena_format(arena, "%u", scenario->experiment.rounds));
    trial.experiment.rounds = 1;
    trial.load.rate_mode = isnan(rate) ? RATE_MAX : RATE_FIXED;
    trial.load.rate = isnan(rate) ? 0 : rate;
    if (isnan(rate))
        trial.load.arrivals = ARRIVALS_UNIFORM;
    /* Gates and their exceptions need a baseline to go by. */
    trial.rules = (struct rules){0};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        trial.rules.limits[metric] = scenario->rules.limits[metric];
    return trial;
}

void capacity_run(const struct scenario *scenario, const struct builds *builds,
                  struct result *result, int stop_descriptor, const struct observer *observer,
                  void (*on_trial)(const struct capacity_arm *arm))
{
    struct arena arena = {0};
    struct capacity_arm arms[ARMS_MAX] = {0};
    uint64_t end_ns = clock_now_ns() + scenario->experiment.max_time_ns;
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (size_t i = 0; i < scenario->arm_count; i++) {
            double rate = capacity_arm_next(&arms[i]);
            uint64_t length_ns = capacity_length_ns(scenario, &arms[i], rate);
            /* Every arm gets its first trial, so that the result knows of it. */
            if (rate == 0 || (!isnan(rate) && clock_now_ns() + length_ns > end_ns))
                continue;
            struct scenario trial =
                capacity_scenario(scenario, i, rate, arms[i].attempt_count + 1, &arena);
            trial.load.duration_ns = length_ns;
            experiment_run(&trial, builds, result, stop_descriptor, observer);
            capacity_arm_note(&arms[i], result, result->case_count - 1, &arena);
            if (on_trial)
                on_trial(&arms[i]);
            goes_on = true;
        }
    }
    arena_free(&arena);
}

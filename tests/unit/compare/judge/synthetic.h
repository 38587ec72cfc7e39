/* Results made up from a few figures, for the tests of the judge and of the reports. */
#pragma once

#include "compare/judge/judge.h"
#include "scenarios/base/random.h"
#include "scenarios/base/units.h"
#include "tests/unit/unit.h"

/* An arm in one round. Each phase lasts a second. */
struct behaviour {
    double replies_per_second; /* at saturation */
    double cpu_ns;             /* per success */
    uint64_t latency_ns;
    double refused[PHASE_COUNT]; /* the share that gets a 503 */
    double timed_out;            /* the share, at equal load */
};

static const struct behaviour healthy = {20000, 50000, 200000, {0, 0}, 0};

/* The verdict of the first case, without the words. */
static inline enum verdict verdict_of(const struct result *result)
{
    struct judgement judgement;
    judgement_sketch(&judgement, result, 0);
    judgement_free(&judgement);
    return judgement.verdict;
}

/* With the default gates: a comparison in both phases, or a `run` at saturation. */
static inline struct result_case *synthetic_begin(struct result *result, size_t arm_count)
{
    *result = (struct result){.command = arm_count > 1 ? "compare" : "run", .case_count = 1};
    struct result_case *made = arena_allocate(&result->arena, 1, sizeof *made);
    result->cases = made;
    made->name = "checkout";
    made->arm_count = arm_count;
    made->arms[0] = (struct identity){.name = arm_count > 1 ? "baseline" : "target", .start = "a"};
    made->arms[1] = (struct identity){.name = "candidate", .start = "b"};
    made->plan = (struct plan){
        .method = METHOD_LATEST,
        .pass_rounds = ROUNDS_TO_PASS,
        .connections = 64,
        .streams = 1,
        .threads = 1,
        .timeout_ns = NS_PER_S,
        .phases = {{true, NS_PER_S, 20 * NS_PER_MS}, {arm_count > 1, NS_PER_S, 20 * NS_PER_MS}},
        .rate = 10000,
        .turns = arm_count > 1 ? TURNS_SLICED : TURNS_ONE_ARM,
        .restarts = true,
        .rounds = arm_count == 1,
    };
    made->rules.gates[METRIC_THROUGHPUT] = (struct gate){GATE_DEFAULT, 0.05};
    made->rules.gates[METRIC_CPU_PER_REQUEST] = (struct gate){GATE_DEFAULT, 0.05};
    made->rules.gates[METRIC_ERROR_RATE] = (struct gate){GATE_DEFAULT, 0.001};
    strings_add(&made->request_names, &result->arena, "item");
    return made;
}

static inline void synthetic_record(struct distribution *times, uint64_t time_ns, uint64_t count)
{
    if (count == 0)
        return;
    times->min_ns = times->count ? times->min_ns : time_ns;
    times->max_ns = time_ns;
    times->count += count;
    times->sum_ns += count * time_ns;
    times->bins[times->bin_count++] = (struct bin){histogram_bucket(time_ns), count};
}

static inline void synthetic_sample(struct result *result, struct sample *sample, enum phase phase,
                                    const struct behaviour *arm)
{
    const struct plan *plan = &result->cases->plan;
    double all = round(phase == PHASE_SATURATION ? arm->replies_per_second : plan->rate);
    uint64_t refused = (uint64_t)round(all * arm->refused[phase]);
    uint64_t late = phase == PHASE_SATURATION ? 0 : (uint64_t)round(all * arm->timed_out);
    uint64_t ok = (uint64_t)all - refused - late;
    *sample = (struct sample){
        .is_present = true,
        .counts = {.outcomes = {.ok = ok, .body_bytes = ok * 100},
                   .driver_wall_ns = NS_PER_S,
                   .driver_busy_ns = NS_PER_S / 4},
        .statuses = arena_allocate(&result->arena, 2, sizeof *sample->statuses),
        .status_count = refused ? 2 : 1,
        .requests = arena_allocate(&result->arena, 1, sizeof *sample->requests),
        .measured_ns = NS_PER_S,
        .half_throughput = {NAN, NAN},
        .usage = usage_unknown(),
        .machine = {2e9, 0, 0},
    };
    sample->counts.outcomes.errors[ERROR_STATUS] = refused;
    sample->counts.outcomes.errors[ERROR_TIMEOUT] = late;
    sample->causes[ERROR_STATUS] = refused ? "503 is not an expected status" : NULL;
    sample->causes[ERROR_TIMEOUT] = late ? "no reply within 1.00 s" : NULL;
    sample->statuses[0] = (struct status_count){200, ok, ok};
    sample->statuses[1] = (struct status_count){503, refused, 0};
    sample->usage.cpu_ns = arm->cpu_ns * (double)ok;
    sample->requests->outcomes = sample->counts.outcomes;
    sample->requests->latency.bins = arena_allocate(&result->arena, 2, sizeof(struct bin));
    synthetic_record(&sample->requests->latency, arm->latency_ns, ok);
    synthetic_record(&sample->requests->latency, plan->timeout_ns, late);
}

static inline void synthetic_round(struct result *result, struct behaviour baseline,
                                   struct behaviour candidate)
{
    struct result_case *made = result->cases;
    struct round *added = result_add_round(made, &result->arena);
    added->is_complete = true;
    made->elapsed_ns += NS_PER_S;
    for (size_t arm = 0; arm < made->arm_count; arm++)
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
            if (made->plan.phases[phase].is_run)
                synthetic_sample(result, &added->arms[arm].phases[phase], phase,
                                 arm ? &candidate : &baseline);
}

/* The same server, with this much more work per request. */
static inline struct behaviour costlier(struct behaviour arm, double factor)
{
    arm.replies_per_second /= factor;
    arm.cpu_ns *= factor;
    arm.latency_ns = (uint64_t)((double)arm.latency_ns * factor);
    return arm;
}

/* Rounds in which the candidate is off by `noise`, up and down in turn. */
static inline void synthetic_rounds(struct result *result, size_t count, struct behaviour baseline,
                                    struct behaviour candidate, double noise)
{
    for (size_t i = 0; i < count; i++)
        synthetic_round(result, baseline, costlier(candidate, exp(i % 2 ? -noise : noise)));
}

static inline struct sample *synthetic_at(struct result *result, size_t round_index, size_t arm,
                                          enum phase phase)
{
    return &result->cases->rounds[round_index].arms[arm].phases[phase];
}

#include "compare/judge/evidence.h"

#include <math.h>
#include <stdlib.h>

#include "scenarios/base/units.h"

#define HISTOGRAM_PRECISION (1.0 / 1024)
#define PAGE_BYTES 4096.0

bool round_is_counted(const struct result_case *result_case, const struct round *round)
{
    return !round->is_pilot || result_case->rounds[result_case->round_count - 1].is_pilot;
}

struct evidence evidence_gather(const struct result_case *result_case, struct arena *arena)
{
    const struct phase_plan *phases = result_case->plan.phases;
    struct evidence evidence = {
        .source = result_case,
        .arena = arena,
        .rounds = arena_allocate(arena, result_case->round_count + 1, sizeof *evidence.rounds),
        .throughput_phase = phases[PHASE_SATURATION].is_run ? PHASE_SATURATION : PHASE_EQUAL_LOAD,
        .cost_phase = plan_cost_phase(&result_case->plan),
    };
    for (size_t i = 0; i < result_case->round_count; i++) {
        const struct round *round = &result_case->rounds[i];
        if (result_case->arm_count == 1 ? round_is_counted(result_case, round)
                                        : round->is_complete && !round->is_pilot)
            evidence.rounds[evidence.count++] = round;
    }
    return evidence;
}

struct evidence evidence_with_unfinished(const struct evidence *evidence)
{
    const struct result_case *source = evidence->source;
    struct evidence all = *evidence;
    all.rounds = arena_allocate(all.arena, source->round_count + 1, sizeof *all.rounds);
    all.count = 0;
    for (size_t i = 0; i < source->round_count; i++)
        if (round_is_counted(source, &source->rounds[i]))
            all.rounds[all.count++] = &source->rounds[i];
    return all;
}

struct evidence evidence_of(const struct evidence *evidence, uint32_t request, const char *counter)
{
    struct evidence own = *evidence;
    own.request = request;
    own.counter = counter;
    return own;
}

static const struct outcomes *sample_outcomes(const struct sample *sample, uint32_t request)
{
    return request ? &sample->requests[request - 1].outcomes : &sample->counts.outcomes;
}

const struct sample *evidence_sample(const struct evidence *evidence, size_t index, size_t arm,
                                     enum phase phase)
{
    const struct sample *sample = &evidence->rounds[index]->arms[arm].phases[phase];
    return sample->is_present ? sample : NULL;
}

struct outcomes evidence_outcomes(const struct evidence *evidence, size_t index, size_t arm,
                                  enum phase only)
{
    struct outcomes outcomes = {0};
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        const struct sample *sample = evidence_sample(evidence, index, arm, phase);
        if (sample && (only == PHASE_COUNT || only == phase))
            outcomes_merge(&outcomes, sample_outcomes(sample, evidence->request));
    }
    return outcomes;
}

double evidence_served(const struct evidence *evidence, size_t index, size_t arm)
{
    return (double)(evidence_outcomes(evidence, index, arm, PHASE_COUNT).ok +
                    evidence->rounds[index]->arms[arm].unmeasured.ok);
}

bool evidence_mostly(const struct evidence *evidence, size_t arm, enum phase phase,
                     sample_test *test)
{
    size_t present = 0;
    size_t holding = 0;
    for (size_t i = 0; i < evidence->count; i++) {
        const struct sample *sample = evidence_sample(evidence, i, arm, phase);
        present += sample != NULL;
        holding += sample && test(sample, &evidence->source->plan);
    }
    return holding * 2 > present;
}

const struct round_arm *evidence_failure(const struct evidence *evidence, size_t arm)
{
    for (size_t i = 0; i < evidence->source->round_count; i++)
        if (evidence->source->rounds[i].arms[arm].fate != FATE_RAN)
            return &evidence->source->rounds[i].arms[arm];
    return NULL;
}

double outcomes_error_rate(const struct outcomes *outcomes)
{
    uint64_t failed = outcomes_failed(outcomes);
    return failed + outcomes->ok ? (double)failed / (double)(failed + outcomes->ok) : NAN;
}

bool quantile_is_among_timeouts(double quantile, uint64_t count, uint64_t timeouts)
{
    return timeouts > 0 && ceil(quantile * (double)count - 1e-9) + (double)timeouts > (double)count;
}

struct reading latency_read(const struct distribution *latency, uint64_t timeouts,
                            enum metric metric)
{
    double quantile = metric_info(metric)->quantile;
    if (metric == METRIC_LATENCY_MEAN)
        return (struct reading){.value = (double)latency->sum_ns / (double)latency->count,
                                .is_among_timeouts = timeouts > 0};
    double value = distribution_quantile(latency, quantile);
    return (struct reading){value, value * HISTOGRAM_PRECISION,
                            quantile_is_among_timeouts(quantile, latency->count, timeouts), false};
}

static struct reading sample_read_latency(const struct evidence *evidence,
                                          const struct sample *sample, enum metric metric)
{
    size_t mix_size = evidence->source->request_names.count;
    uint32_t request = evidence->request;
    uint64_t timeouts = sample_outcomes(sample, request)->errors[ERROR_TIMEOUT];
    if (request || mix_size == 1)
        return latency_read(&sample->requests[request ? request - 1 : 0].latency, timeouts, metric);
    struct arena scratch = {0};
    struct histogram *all = memory_allocate(1, sizeof *all);
    for (size_t i = 0; i < mix_size; i++)
        histogram_add(all, &sample->requests[i].latency);
    struct distribution latency = histogram_pack(all, &scratch);
    struct reading reading = latency_read(&latency, timeouts, metric);
    free(all);
    arena_free(&scratch);
    return reading;
}

static struct reading sample_read(const struct sample *sample, enum metric metric)
{
    const struct usage *usage = &sample->usage;
    double ok = (double)sample->counts.outcomes.ok;
    double resolution_ns = isnan(usage->resolution_ns) ? 0 : usage->resolution_ns;
    if (metric == METRIC_THROUGHPUT && sample->measured_ns > 0)
        return (struct reading){.value = ok * (double)NS_PER_S / (double)sample->measured_ns};
    if (metric == METRIC_CPU_PER_REQUEST && ok > 0)
        return (struct reading){.value = usage->cpu_ns / ok, .resolution = resolution_ns / ok};
    if (metric == METRIC_CPU_TOTAL)
        return (struct reading){.value = usage->cpu_ns, .resolution = resolution_ns};
    if (metric == METRIC_MEMORY_PEAK)
        return (struct reading){.value = usage->memory_peak_bytes, .resolution = PAGE_BYTES};
    if (metric == METRIC_MEMORY_GROWTH)
        return (struct reading){.value = usage->memory_bytes, .resolution = PAGE_BYTES};
    if (metric == METRIC_MEMORY_PER_REQUEST && ok > 0)
        return (struct reading){.value = usage->memory_bytes / ok, .resolution = PAGE_BYTES / ok};
    return (struct reading){.value = NAN};
}

static struct reading counter_read(const struct evidence *evidence, const struct sample *sample)
{
    const struct counters *counters = &evidence->source->rules.counters;
    size_t index = (size_t)(counters_find(counters, evidence->counter) - counters->items);
    double ok = (double)sample->counts.outcomes.ok;
    return (struct reading){
        .value = index < sample->counter_count && ok > 0 ? sample->counters[index] / ok : NAN};
}

static struct reading throughput_read_by_cpu(const struct sample *sample)
{
    struct reading cost = sample_read(sample, METRIC_CPU_PER_REQUEST);
    double throughput = cost.value > 0 ? (double)NS_PER_S / cost.value : NAN;
    return (struct reading){.value = throughput,
                            .resolution = throughput * cost.resolution / cost.value};
}

/* What a collector frees between the phases of a soak counts too. */
static struct reading soak_read_kept(const struct evidence *evidence, size_t index, size_t arm)
{
    const struct sample *before = evidence_sample(evidence, index - 1, arm, evidence->cost_phase);
    const struct sample *after = evidence_sample(evidence, index, arm, evidence->cost_phase);
    double served = evidence_served(evidence, index, arm);
    if (!before || !after || served == 0)
        return (struct reading){.value = NAN};
    return (struct reading){
        .value = (after->usage.memory_end_bytes - before->usage.memory_end_bytes) / served,
        .resolution = PAGE_BYTES / served / (double)evidence->count};
}

struct reading evidence_read(const struct evidence *evidence, size_t index, size_t arm,
                             enum metric metric)
{
    const struct round_arm *round_arm = &evidence->rounds[index]->arms[arm];
    if (metric == METRIC_STARTUP_TIME)
        return (struct reading){.value = round_arm->startup_ns};
    if (metric == METRIC_STARTUP_CPU)
        return (struct reading){.value = round_arm->startup_cpu_ns};
    if (metric == METRIC_ERROR_RATE) {
        struct outcomes outcomes = evidence_outcomes(evidence, index, arm, PHASE_COUNT);
        return (struct reading){.value = outcomes_error_rate(&outcomes)};
    }
    enum phase phase =
        metric == METRIC_THROUGHPUT ? evidence->throughput_phase : evidence->cost_phase;
    const struct sample *sample = evidence_sample(evidence, index, arm, phase);
    if (!sample)
        return (struct reading){.value = NAN};
    struct reading reading = sample_read(sample, metric);
    if (metric == METRIC_THROUGHPUT && evidence->basis == BY_CPU)
        reading = throughput_read_by_cpu(sample);
    if (metric == METRIC_THROUGHPUT && evidence->basis == BY_WAITING && sample->waiting_ns > 0)
        reading.value *= (double)sample->measured_ns / (double)sample->waiting_ns;
    if (metric == METRIC_MEMORY_PER_REQUEST && evidence->source->plan.soak_ns && index > 0)
        reading = soak_read_kept(evidence, index, arm);
    if (metric == METRIC_COUNTER)
        reading = counter_read(evidence, sample);
    if (metric_info(metric)->is_latency)
        reading = sample_read_latency(evidence, sample, metric);
    reading.is_lost = isnan(reading.value) && sample_outcomes(sample, evidence->request)->ok > 0;
    return reading;
}

#include "compare/judge/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compare/judge/evidence.h"
#include "scenarios/base/units.h"

/* Less than the system calls of one request cost: the meter must be on another process. */
#define CPU_PLAUSIBLE_NS 200.0

static void status_add(struct arm_summary *summary, struct status_count count, struct arena *arena)
{
    size_t at = 0;
    while (at < summary->status_count && summary->statuses[at].status < count.status)
        at++;
    if (at < summary->status_count && summary->statuses[at].status == count.status) {
        summary->statuses[at].replies += count.replies;
        summary->statuses[at].ok += count.ok;
        return;
    }
    summary->statuses = arena_extend(arena, summary->statuses, summary->status_count, sizeof count);
    memmove(summary->statuses + at + 1, summary->statuses + at,
            (summary->status_count++ - at) * sizeof count);
    summary->statuses[at] = count;
}

static void example_add(struct arm_summary *summary, const struct example *example,
                        struct arena *arena)
{
    for (size_t i = 0; i < summary->example_count; i++) {
        struct example *known = &summary->examples[i];
        if (reply_kinds_match(&known->kind, known->cause, &example->kind, example->cause)) {
            known->kind.count += example->kind.count;
            return;
        }
    }
    if (summary->example_count == EXAMPLES_MAX)
        return;
    summary->examples =
        arena_extend(arena, summary->examples, summary->example_count, sizeof *example);
    summary->examples[summary->example_count++] = *example;
}

static void sample_add(struct arm_summary *summary, const struct sample *sample, size_t names,
                       struct arena *arena)
{
    counts_merge(&summary->counts, &sample->counts);
    for (size_t i = 0; i < ERROR_CLASS_COUNT; i++)
        if (!summary->causes[i])
            summary->causes[i] = sample->causes[i];
    for (size_t i = 0; i < sample->status_count; i++)
        status_add(summary, sample->statuses[i], arena);
    for (size_t i = 0; i < names; i++)
        outcomes_merge(&summary->requests[i].outcomes, &sample->requests[i].outcomes);
    for (size_t i = 0; i < sample->journey_count; i++) {
        journey_counts_merge(&summary->journeys[i].counts, &sample->journeys[i].counts);
        journey_counts_merge(&summary->all_journeys.counts, &sample->journeys[i].counts);
    }
    for (size_t i = 0; i < sample->example_count; i++)
        example_add(summary, &sample->examples[i], arena);
}

static void costs_pool(struct arm_summary *summary, const struct evidence *evidence, size_t arm)
{
    bool is_first = true;
    double metered_ns = 0;
    double metered_ok = 0;
    summary->usage = usage_unknown();
    for (size_t i = 0; i < evidence->count; i++) {
        const struct sample *sample = evidence_sample(evidence, i, arm, evidence->cost_phase);
        if (!sample)
            continue;
        if (is_first)
            summary->usage = sample->usage;
        else
            usage_add(&summary->usage, &sample->usage);
        is_first = false;
        summary->latency_timeouts += sample->counts.outcomes.errors[ERROR_TIMEOUT];
        if (!isnan(sample->usage.cpu_ns)) {
            metered_ns += sample->usage.cpu_ns;
            metered_ok += (double)sample->counts.outcomes.ok;
        }
    }
    /* A meter that proved false in one round was no better in the others. */
    if (evidence->source->arms[arm].cpu_missing) {
        summary->usage = usage_unknown();
        metered_ok = 0;
    }
    bool is_plausible = metered_ok > 0 && metered_ns >= CPU_PLAUSIBLE_NS * metered_ok;
    summary->cpu_per_request_ns = is_plausible ? metered_ns / metered_ok : NAN;
    summary->is_wrong_process = metered_ok > 0 && !is_plausible;
    if (summary->is_wrong_process)
        summary->usage.memory_bytes = summary->usage.memory_peak_bytes = NAN;
}

static double throughput_pool(const struct evidence *evidence, size_t arm)
{
    double ok = 0;
    double measured_ns = 0;
    for (size_t i = 0; i < evidence->count; i++) {
        const struct sample *sample = evidence_sample(evidence, i, arm, evidence->throughput_phase);
        if (sample) {
            ok += (double)sample->counts.outcomes.ok;
            measured_ns += (double)sample->measured_ns;
        }
    }
    return measured_ns > 0 ? ok * (double)NS_PER_S / measured_ns : NAN;
}

struct arm_summary summary_count(const struct result_case *result_case, size_t arm,
                                 struct arena *arena)
{
    size_t names = result_case->request_names.count;
    struct arm_summary summary = {
        .requests = arena_allocate(arena, names + 1, sizeof *summary.requests),
        .journeys =
            arena_allocate(arena, result_case->journey_count + 1, sizeof *summary.journeys)};
    for (size_t i = 0; i < result_case->round_count; i++) {
        const struct round *round = &result_case->rounds[i];
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
            if (round_is_counted(result_case, round) && round->arms[arm].phases[phase].is_present)
                sample_add(&summary, &round->arms[arm].phases[phase], names, arena);
    }
    struct evidence evidence = evidence_gather(result_case, arena);
    summary.error_rate = outcomes_error_rate(&summary.counts.outcomes);
    summary.throughput = throughput_pool(&evidence, arm);
    costs_pool(&summary, &evidence, arm);
    return summary;
}

static struct distribution latency_pool(const struct evidence *evidence, size_t arm, size_t name,
                                        struct histogram *scratch)
{
    histogram_clear(scratch);
    for (size_t i = 0; i < evidence->count; i++) {
        const struct sample *sample = evidence_sample(evidence, i, arm, evidence->cost_phase);
        if (sample)
            histogram_add(scratch, &sample->requests[name].latency);
    }
    return histogram_pack(scratch, evidence->arena);
}

static struct distribution duration_pool(const struct evidence *evidence, size_t arm,
                                         size_t journey, struct histogram *scratch)
{
    histogram_clear(scratch);
    for (size_t i = 0; i < evidence->count; i++) {
        const struct sample *sample = evidence_sample(evidence, i, arm, evidence->cost_phase);
        if (sample)
            histogram_add(scratch, &sample->journeys[journey].duration);
    }
    return histogram_pack(scratch, evidence->arena);
}

struct arm_summary summary_pool(const struct result_case *result_case, size_t arm,
                                struct arena *arena)
{
    struct arm_summary summary = summary_count(result_case, arm, arena);
    struct evidence evidence = evidence_gather(result_case, arena);
    enum {
        SERVICE,
        SEND_LAG,
        FAILURE,
        CONNECT,
        HANDSHAKE,
        LATENCY,
        DURATION,
        ONE_NAME,
        KINDS
    };
    struct histogram *pools = memory_allocate(KINDS, sizeof *pools);
    for (size_t i = 0; i < evidence.count; i++) {
        const struct sample *sample = evidence_sample(&evidence, i, arm, evidence.cost_phase);
        if (!sample)
            continue;
        histogram_add(&pools[SERVICE], &sample->service);
        histogram_add(&pools[SEND_LAG], &sample->send_lag);
        histogram_add(&pools[FAILURE], &sample->failure);
    }
    for (size_t i = 0; i < evidence.count; i++) {
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
            histogram_add(&pools[CONNECT], &evidence.rounds[i]->arms[arm].phases[phase].connect);
            histogram_add(&pools[HANDSHAKE],
                          &evidence.rounds[i]->arms[arm].phases[phase].handshake);
        }
    }
    for (size_t name = 0; name < result_case->request_names.count; name++) {
        summary.requests[name].latency = latency_pool(&evidence, arm, name, &pools[ONE_NAME]);
        histogram_add(&pools[LATENCY], &summary.requests[name].latency);
    }
    for (size_t i = 0; i < result_case->journey_count; i++) {
        summary.journeys[i].duration = duration_pool(&evidence, arm, i, &pools[ONE_NAME]);
        histogram_add(&pools[DURATION], &summary.journeys[i].duration);
    }
    summary.all_journeys.duration = histogram_pack(&pools[DURATION], arena);
    summary.service = histogram_pack(&pools[SERVICE], arena);
    summary.send_lag = histogram_pack(&pools[SEND_LAG], arena);
    summary.failure = histogram_pack(&pools[FAILURE], arena);
    summary.connect = histogram_pack(&pools[CONNECT], arena);
    summary.handshake = histogram_pack(&pools[HANDSHAKE], arena);
    summary.latency = histogram_pack(&pools[LATENCY], arena);
    free(pools);
    return summary;
}

const struct distribution *summary_latency(const struct arm_summary *summary, uint32_t request)
{
    return request ? &summary->requests[request - 1].latency : &summary->latency;
}

bool summary_resends_more(const struct arm_summary arms[ARMS_MAX], size_t arm)
{
    const struct outcomes *own = &arms[arm].counts.outcomes;
    const struct outcomes *other = &arms[ARMS_MAX - 1 - arm].counts.outcomes;
    double share = (double)outcomes_scheduled(own) /
                   (double)(outcomes_scheduled(own) + outcomes_scheduled(other));
    double resends = (double)(own->retries + other->retries);
    /* Three standard deviations of a binomial count. */
    return (double)own->retries > resends * share + 3 * sqrt(resends * share * (1 - share)) &&
           outcomes_scheduled(other) > 0;
}

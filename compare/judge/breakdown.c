#include "compare/judge/breakdown.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compare/judge/evidence.h"
#include "compare/judge/strain.h"

/* Where one figure is read from: an arm in a credited round. */
struct place {
    const struct evidence *evidence;
    const struct sample *phases;
    const struct sample *sample; /* of the phase that gives latency */
    struct histogram *scratch;
};

/* The figure of a dimension's row. NaN: there is none. Infinite: it is only a lower bound. */
typedef double part_reader(const struct place *place, size_t part);

static double times_read(const struct distribution *times, uint64_t timeouts, double quantile)
{
    if ((double)times->count * (1 - quantile) < 0.5)
        return NAN;
    return quantile_is_among_timeouts(quantile, times->count, timeouts)
               ? INFINITY
               : distribution_quantile(times, quantile);
}

static double median_read(const struct request_sample *part)
{
    return times_read(&part->latency, part->outcomes.errors[ERROR_TIMEOUT], 0.5);
}

static double scratch_read(const struct place *place, uint64_t timeouts, double quantile)
{
    struct arena arena = {0};
    struct distribution times = histogram_pack(place->scratch, &arena);
    double figure = times_read(&times, timeouts, quantile);
    arena_free(&arena);
    histogram_clear(place->scratch);
    return figure;
}

static void latency_gather(const struct place *place, const struct sample *sample)
{
    for (size_t i = 0; sample->is_present && i < place->evidence->source->request_names.count; i++)
        histogram_add(place->scratch, &sample->requests[i].latency);
}

static double place_latency(const struct place *place, const struct sample *sample, double quantile)
{
    latency_gather(place, sample);
    return scratch_read(place, sample->counts.outcomes.errors[ERROR_TIMEOUT], quantile);
}

static double request_read(const struct place *place, size_t part)
{
    return median_read(&place->sample->requests[part]);
}

static double quickest_read(const struct place *place, size_t part)
{
    return distribution_quantile(&place->sample->requests[part].latency, 0.1);
}

static double errors_read(const struct place *place, size_t part)
{
    struct outcomes outcomes = {0};
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        if (place->phases[phase].is_present)
            outcomes_merge(&outcomes, &place->phases[phase].requests[part].outcomes);
    return outcomes_error_rate(&outcomes);
}

static double quantile_read(const struct place *place, size_t part)
{
    return place_latency(place, place->sample, part ? 0.99 : 0.5);
}

static double outcome_read(const struct place *place, size_t part)
{
    if (part)
        return times_read(&place->sample->failure, 0, 0.5);
    /* Latency holds the timeouts too, and they are its highest entries. */
    const struct outcomes *outcomes = &place->sample->counts.outcomes;
    if (outcomes->ok == 0)
        return NAN;
    latency_gather(place, place->sample);
    double ok = (double)outcomes->ok;
    return scratch_read(place, 0, 0.5 * ok / (ok + (double)outcomes->errors[ERROR_TIMEOUT]));
}

static double step_read(const struct place *place, size_t part)
{
    if (part == 2)
        return times_read(&place->sample->service, 0, 0.5);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        histogram_add(place->scratch,
                      part ? &place->phases[phase].handshake : &place->phases[phase].connect);
    return scratch_read(place, 0, 0.5);
}

static double cpu_read(const struct place *place, size_t part)
{
    const struct usage *usage = &place->sample->usage;
    double ok = (double)place->sample->counts.outcomes.ok;
    return ok > 0 ? (part ? usage->system_ns : usage->user_ns) / ok : NAN;
}

static double phase_read(const struct place *place, size_t part)
{
    return place_latency(place, &place->phases[part], 0.5);
}

static double stage_read(const struct place *place, size_t part)
{
    return part < place->sample->stage_count ? median_read(&place->sample->stages[part]) : NAN;
}

static double journey_read(const struct place *place, size_t part)
{
    return times_read(&place->sample->journeys[part].duration, 0, 0.5);
}

static const struct kind {
    const char *name;
    enum metric metric;
    part_reader *read;
    const char *before, *after; /* a row's name, in its label */
    size_t part_count;          /* 0: the case names the parts */
    const char *parts[3];
    const char *main_part; /* that makes up most of the metric, or NULL */
} kinds[DIMENSION_COUNT] = {
    {"request", METRIC_LATENCY_P50, request_read, "request ", ", p50", 0, {0}, NULL},
    {"request_errors", METRIC_ERROR_RATE, errors_read, "request ", ", errors", 0, {0}, NULL},
    {"quantile", METRIC_LATENCY_P50, quantile_read, "", " latency", 2, {"median", "tail"}, NULL},
    {"outcome",
     METRIC_LATENCY_P50,
     outcome_read,
     "time to ",
     ", p50",
     2,
     {"success", "failure"},
     NULL},
    {"step",
     METRIC_LATENCY_P50,
     step_read,
     "",
     " time, p50",
     3,
     {"connect", "handshake", "reply"},
     "reply"},
    {"cpu",
     METRIC_CPU_PER_REQUEST,
     cpu_read,
     "",
     " CPU per request",
     2,
     {"user", "system"},
     "user"},
    {"phase", METRIC_LATENCY_P50, phase_read, "p50 at ", "", 2, {"saturation", "equal load"}, NULL},
    {"stage", METRIC_LATENCY_P50, stage_read, "stage ", ", p50", 0, {0}, NULL},
    {"journey", METRIC_LATENCY_P50, journey_read, "journey ", ", p50", 0, {0}, NULL},
};

const char *dimension_name(enum dimension dimension)
{
    return kinds[dimension].name;
}

static size_t part_count(const struct result_case *source, enum dimension dimension)
{
    if (dimension == DIMENSION_STAGE)
        return source->plan.ramp.count;
    if (dimension == DIMENSION_JOURNEY)
        return source->journey_count;
    return kinds[dimension].part_count ? kinds[dimension].part_count : source->request_names.count;
}

static const char *part_name(const struct result_case *source, enum dimension dimension,
                             size_t part)
{
    if (dimension == DIMENSION_STAGE)
        return source->plan.ramp.stages[part].name;
    if (dimension == DIMENSION_JOURNEY)
        return source->journeys[part].name;
    return kinds[dimension].part_count ? kinds[dimension].parts[part]
                                       : source->request_names.items[part];
}

/* False if no round gives a pair, or if one gives a lower bound: without that round, the slower arm
 * would look better than it is. */
static bool series_read(struct series *series, const struct evidence *evidence, part_reader *read,
                        size_t part, struct histogram *scratch)
{
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        series->values[arm] = arena_allocate(evidence->arena, evidence->count, sizeof(double));
    bool has_pair = false;
    for (size_t i = 0; i < evidence->count; i++) {
        for (size_t arm = 0; arm < ARMS_MAX; arm++) {
            struct place place = {evidence, evidence->rounds[i]->arms[arm].phases,
                                  evidence_sample(evidence, i, arm, evidence->cost_phase), scratch};
            series->values[arm][i] = place.sample ? read(&place, part) : NAN;
            if (isinf(series->values[arm][i]))
                return false;
        }
        has_pair |= !isnan(series->values[ARM_BASELINE][i] + series->values[ARM_CANDIDATE][i]);
    }
    return has_pair;
}

/* Time spent in a queue varies, and can hide a difference between medians. The quickest requests of
 * each name waited least, so a name also stands out if its quickest requests do. */
static void requests_judge_quickest(struct contrast *rows, const size_t *parts, size_t count,
                                    const struct evidence *evidence, struct histogram *scratch)
{
    struct series *series = arena_allocate(evidence->arena, count, sizeof *series);
    for (size_t i = 0; i < count; i++)
        series_read(&series[i], evidence, quickest_read, parts[i], scratch);
    const struct contrast *quickest =
        contrasts_make(series, count, evidence->count, METRIC_LATENCY_P50, evidence->arena);
    for (size_t i = 0; i < count; i++)
        rows[i].stands_out |=
            quickest[i].stands_out && (quickest[i].change > 0 ? rows[i].low > 0 : rows[i].high < 0);
}

static void dimension_add(struct breakdown *breakdown, const struct evidence *evidence,
                          enum dimension dimension, struct histogram *scratch)
{
    const struct kind *kind = &kinds[dimension];
    struct arena *arena = &breakdown->arena;
    size_t parts = part_count(evidence->source, dimension);
    struct series *series = arena_allocate(arena, parts, sizeof *series);
    size_t *kept = arena_allocate(arena, parts, sizeof *kept);
    size_t count = 0;
    for (size_t part = 0; part < parts; part++)
        if (series_read(&series[count], evidence, kind->read, part, scratch))
            kept[count++] = part;
    struct contrast *contrasts =
        contrasts_make(series, count, evidence->count, kind->metric, arena);
    if (dimension == DIMENSION_REQUEST)
        requests_judge_quickest(contrasts, kept, count, evidence, scratch);
    bool are_steps = dimension <= DIMENSION_REQUEST_ERRORS && evidence->source->journey_count > 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = part_name(evidence->source, dimension, kept[i]);
        breakdown->rows =
            arena_extend(arena, breakdown->rows, breakdown->row_count, sizeof *breakdown->rows);
        breakdown->rows[breakdown->row_count++] = (struct breakdown_row){
            .dimension = dimension,
            .name = name,
            .label = arena_format(arena, "%s%s%s", are_steps ? "step " : kind->before, name,
                                  kind->after),
            .metric = kind->metric,
            .contrast = contrasts[i],
        };
    }
}

static bool row_repeats_whole(const struct breakdown_row *row, const struct judgement *judgement)
{
    const char *main_part = kinds[row->dimension].main_part;
    const struct metric_judgement *whole = &judgement->metrics[row->metric];
    return main_part && strcmp(row->name, main_part) == 0 &&
           (row->contrast.change > 0 ? whole->low > 0 : whole->high < 0);
}

/* `outcomes` may span more phases than the latency does, so its timeouts are counted apart. */
static struct portion portion_make(const char *name, const struct request_sample *pooled,
                                   uint64_t timeouts)
{
    return (struct portion){
        .name = name,
        .ok = pooled->outcomes.ok,
        .failed = outcomes_failed(&pooled->outcomes),
        .error_rate = outcomes_error_rate(&pooled->outcomes),
        .latency = pooled->latency,
        .timeouts = timeouts,
    };
}

static struct portion request_pool(const struct evidence *evidence, size_t arm, size_t name,
                                   const struct arm_summary *summary)
{
    uint64_t timeouts = 0;
    for (size_t i = 0; i < evidence->count; i++) {
        const struct sample *sample = evidence_sample(evidence, i, arm, evidence->cost_phase);
        timeouts += sample ? sample->requests[name].outcomes.errors[ERROR_TIMEOUT] : 0;
    }
    return portion_make(evidence->source->request_names.items[name], &summary->requests[name],
                        timeouts);
}

static struct portion journey_pool(const struct journey *journey,
                                   const struct journey_sample *pooled)
{
    uint64_t ok = pooled->counts.ok, failed = pooled->counts.failed;
    return (struct portion){journey->name, ok, failed, (double)failed / (double)(ok + failed),
                            .latency = pooled->duration};
}

static struct portion stage_pool(const struct evidence *evidence, size_t arm, size_t stage,
                                 struct histogram *scratch)
{
    struct request_sample pooled = {0};
    for (size_t i = 0; i < evidence->count; i++) {
        const struct sample *sample = evidence_sample(evidence, i, arm, PHASE_EQUAL_LOAD);
        if (!sample || stage >= sample->stage_count)
            continue;
        outcomes_merge(&pooled.outcomes, &sample->stages[stage].outcomes);
        histogram_add(scratch, &sample->stages[stage].latency);
    }
    pooled.latency = histogram_pack(scratch, evidence->arena);
    histogram_clear(scratch);
    const struct ramp_stage *planned = &evidence->source->plan.ramp.stages[stage];
    struct portion portion =
        portion_make(planned->name, &pooled, pooled.outcomes.errors[ERROR_TIMEOUT]);
    portion.from_rate = planned->from_rate;
    portion.to_rate = planned->to_rate;
    portion.duration_ns = planned->duration_ns;
    portion.is_unsustained = strain_stage_unsustained(evidence, arm, stage);
    return portion;
}

void breakdown_make(struct breakdown *breakdown, const struct result_case *source,
                    const struct judgement *judgement)
{
    *breakdown = (struct breakdown){.request_count = source->request_names.count,
                                    .journey_count = source->journey_count,
                                    .stage_count = source->plan.ramp.count};
    struct evidence evidence = evidence_gather(source, &breakdown->arena);
    struct histogram *scratch = memory_allocate(1, sizeof *scratch);
    for (size_t arm = 0; arm < source->arm_count; arm++) {
        breakdown->requests[arm] =
            arena_allocate(evidence.arena, breakdown->request_count + 1, sizeof(struct portion));
        breakdown->stages[arm] =
            arena_allocate(evidence.arena, breakdown->stage_count + 1, sizeof(struct portion));
        breakdown->journeys[arm] =
            arena_allocate(evidence.arena, breakdown->journey_count + 1, sizeof(struct portion));
        for (size_t i = 0; i < breakdown->journey_count; i++)
            breakdown->journeys[arm][i] =
                journey_pool(&source->journeys[i], &judgement->arms[arm].journeys[i]);
        for (size_t i = 0; i < breakdown->request_count; i++)
            breakdown->requests[arm][i] = request_pool(&evidence, arm, i, &judgement->arms[arm]);
        for (size_t i = 0; i < breakdown->stage_count; i++)
            breakdown->stages[arm][i] = stage_pool(&evidence, arm, i, scratch);
    }
    bool has_cpu = !isnan(judgement->arms[ARM_BASELINE].cpu_per_request_ns +
                          judgement->arms[ARM_CANDIDATE].cpu_per_request_ns);
    for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
        if (source->arm_count > 1 && (dimension != DIMENSION_CPU || has_cpu))
            dimension_add(breakdown, &evidence, dimension, scratch);
    for (size_t i = 0; i < breakdown->row_count; i++)
        breakdown->rows[i].repeats_whole = row_repeats_whole(&breakdown->rows[i], judgement);
    free(scratch);
}

void breakdown_free(struct breakdown *breakdown)
{
    arena_free(&breakdown->arena);
    *breakdown = (struct breakdown){0};
}

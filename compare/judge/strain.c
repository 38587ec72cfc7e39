#include "compare/judge/strain.h"

#include <math.h>

#include "scenarios/base/units.h"

#define SATURATED_SHARE 0.9
#define STARVED_SHARE 0.1
#define COMPARABLE_SHARE 0.7 /* of the server's time */
#define STOLEN_SHARE_MAX 0.5
#define BACKLOG_SHARE 0.02 /* of the phase */
/* In a short phase that share is a request or two, which chance alone can add to a queue. */
#define BACKLOG_REQUESTS 4
#define REST_CORES 0.05

static double driver_share(const struct counts *counts, uint64_t time_ns)
{
    return counts->driver_wall_ns ? (double)time_ns / (double)counts->driver_wall_ns : NAN;
}

double driver_busy_share(const struct counts *counts)
{
    return driver_share(counts, counts->driver_busy_ns);
}

double driver_starved_share(const struct counts *counts)
{
    return driver_share(counts, counts->driver_starved_ns);
}

/* Of its own CPU; or, where that is not known, of the mean CPU. */
static double driver_stolen_share(const struct sample *sample)
{
    if (sample->counts.has_driver_stolen)
        return driver_share(&sample->counts, sample->counts.driver_stolen_ns);
    return fmax(sample->machine.stolen_ns / sample->machine.total_ns, 0);
}

/* The share of the time that counts as all of it. What the hypervisor took is neither work nor
 * waiting. */
static double occupied_share(const struct sample *sample)
{
    return SATURATED_SHARE * (1 - fmin(driver_stolen_share(sample), STOLEN_SHARE_MAX));
}

/* Working or waiting for its core, it hardly ever had to wait for the server. */
static bool driver_never_idles(const struct sample *sample)
{
    const struct counts *counts = &sample->counts;
    return driver_share(counts, counts->driver_busy_ns + counts->driver_starved_ns) >=
           occupied_share(sample);
}

bool sample_driver_is_starved(const struct sample *sample, const struct plan *plan)
{
    (void)plan;
    return driver_starved_share(&sample->counts) >= STARVED_SHARE;
}

bool sample_driver_is_saturated(const struct sample *sample, const struct plan *plan)
{
    return driver_never_idles(sample) && !sample_driver_is_starved(sample, plan);
}

static bool sample_is_driver_bound(const struct sample *sample, const struct plan *plan)
{
    (void)plan;
    const uint64_t *faults = sample->counts.faults;
    return driver_never_idles(sample) || faults[FAULT_DESCRIPTORS] || faults[FAULT_PORTS] ||
           faults[FAULT_MEMORY] || faults[FAULT_BEHIND];
}

bool strain_driver_bound(const struct evidence *evidence, size_t arm)
{
    return evidence_mostly(evidence, arm, evidence->throughput_phase, sample_is_driver_bound);
}

/* A driver and a server of like speed can fall into taking turns, each idle for half of the time.
 * Then a change in the server moves the throughput by only half as much. */
static bool sample_is_held_back(const struct sample *sample, const struct plan *plan)
{
    const struct counts *counts = &sample->counts;
    double driver = driver_busy_share(counts) + driver_starved_share(counts);
    double server = sample->usage.cpu_ns / (double)counts->driver_wall_ns;
    return sample_is_driver_bound(sample, plan) ||
           (driver >= COMPARABLE_SHARE * server && driver + server >= occupied_share(sample));
}

bool strain_driver_holds_back(const struct evidence *evidence, size_t arm)
{
    return evidence_mostly(evidence, arm, evidence->throughput_phase, sample_is_held_back);
}

static bool sample_has_backlog(const struct sample *sample, const struct plan *plan)
{
    const uint64_t *floors_ns = sample->counts.latency_floor_ns;
    uint64_t first_ns = floors_ns[0];
    uint64_t last_ns = floors_ns[QUARTERS - 1];
    if (first_ns == 0 || sample_is_driver_bound(sample, plan))
        return false;
    if (first_ns < plan->timeout_ns && last_ns >= plan->timeout_ns)
        return sample->counts.outcomes.ok > 0;
    for (size_t i = 1; i < QUARTERS; i++)
        if (floors_ns[i] <= floors_ns[i - 1])
            return false;
    double queued = (double)(last_ns - first_ns) / (double)NS_PER_S * plan->rate;
    double scheduled = (double)outcomes_scheduled(&sample->counts.outcomes);
    return queued > fmax(BACKLOG_SHARE * scheduled, BACKLOG_REQUESTS);
}

bool strain_cannot_sustain(const struct evidence *evidence, size_t arm)
{
    return evidence->source->plan.ramp.count == 0 &&
           evidence_mostly(evidence, arm, PHASE_EQUAL_LOAD, sample_has_backlog);
}

/* At the edge of their capacity, equal servers each fall behind in about half of the rounds. Then
 * the lead has a deviation of sqrt(rounds / 2) at most, and this asks for nearly three of those. */
bool strain_backlog_is_candidates(const struct evidence *evidence)
{
    double lead = 0;
    for (size_t i = 0; i < evidence->count; i++)
        for (size_t arm = 0; arm < ARMS_MAX; arm++) {
            const struct sample *sample = evidence_sample(evidence, i, arm, PHASE_EQUAL_LOAD);
            if (sample && sample_has_backlog(sample, &evidence->source->plan))
                lead += arm == ARM_CANDIDATE ? 1 : -1;
        }
    double rounds = (double)evidence->count;
    return lead >= fmin(rounds, 2 * sqrt(rounds));
}

/* The lowest mean latency of a moment in each quarter of the stage, so that a single stall does not
 * look like a queue. False if a quarter has none. */
static bool stage_floors(const struct sample *sample, const struct plan *plan, size_t stage,
                         double floors_ns[QUARTERS])
{
    uint64_t start_ns = 0;
    for (size_t i = 0; i < stage; i++)
        start_ns += plan->ramp.stages[i].duration_ns;
    uint64_t duration_ns = plan->ramp.stages[stage].duration_ns;
    bool has_timeouts = sample->stages[stage].outcomes.errors[ERROR_TIMEOUT] > 0;
    for (size_t i = 0; i < QUARTERS; i++)
        floors_ns[i] = NAN;
    for (size_t i = 0; i < sample->moment_count; i++) {
        const struct moment *moment = &sample->timeline[i];
        uint64_t middle_ns = i * sample->moment_ns + sample->moment_ns / 2;
        if (middle_ns < start_ns || middle_ns - start_ns >= duration_ns)
            continue;
        double *floor_ns = &floors_ns[(middle_ns - start_ns) * QUARTERS / duration_ns];
        if (moment->ok)
            *floor_ns = fmin(*floor_ns, (double)moment->latency_sum_ns / (double)moment->ok);
        else if (moment->failed && has_timeouts)
            *floor_ns = fmin(*floor_ns, (double)plan->timeout_ns);
    }
    return !isnan(floors_ns[0] + floors_ns[1] + floors_ns[2] + floors_ns[3]);
}

static bool stage_has_backlog(const struct sample *sample, const struct plan *plan, size_t stage)
{
    const struct request_sample *part = &sample->stages[stage];
    if (sample_is_driver_bound(sample, plan) || sample->counts.outcomes.ok == 0)
        return false;
    if (part->outcomes.errors[ERROR_TIMEOUT] > part->outcomes.ok)
        return true;
    double growth_ns = BACKLOG_SHARE * (double)plan->ramp.stages[stage].duration_ns;
    double floors_ns[QUARTERS];
    if (stage_floors(sample, plan, stage, floors_ns)) {
        bool rises_throughout = floors_ns[0] < floors_ns[1] && floors_ns[1] < floors_ns[2];
        /* A rising rate may pass the server's capacity late in the stage. */
        bool rises_late = floors_ns[3] > 2 * fmin(floors_ns[1], floors_ns[2]);
        return floors_ns[3] >= floors_ns[2] && (rises_throughout || rises_late) &&
               floors_ns[3] - fmin(floors_ns[0], floors_ns[1]) > growth_ns;
    }
    /* Too short for the timeline: it must have left far longer waits than the stage before it. */
    double before_ns =
        stage ? distribution_quantile(&sample->stages[stage - 1].latency, 0.99) : NAN;
    return distribution_quantile(&part->latency, 0.5) > 2 * before_ns + growth_ns;
}

bool strain_stage_unsustained(const struct evidence *evidence, size_t arm, size_t stage)
{
    size_t present = 0;
    size_t holding = 0;
    for (size_t i = 0; i < evidence->count; i++) {
        const struct sample *sample = evidence_sample(evidence, i, arm, PHASE_EQUAL_LOAD);
        if (!sample || stage >= sample->stage_count)
            continue;
        present++;
        holding += stage_has_backlog(sample, &evidence->source->plan, stage);
    }
    return holding * 2 > present;
}

bool strain_burns_at_rest(const struct result_case *result_case, size_t arm)
{
    const struct plan *plan = &result_case->plan;
    return result_case->arm_count > 1 && plan->had_pilot &&
           plan->pilot[arm].rest_cores > REST_CORES;
}

bool strain_rest_is_unfair(const struct result_case *result_case, size_t arm)
{
    const struct plan *plan = &result_case->plan;
    bool rests_alive =
        !(plan->turns == TURNS_REFILLS && plan->restarts) && plan->turns != TURNS_EXCLUSIVE;
    return strain_burns_at_rest(result_case, arm) && !plan->pause_resting && plan->cores_shared &&
           rests_alive;
}

uint64_t strain_unsent(const struct outcomes *outcomes)
{
    return outcomes_unsent(outcomes) - outcomes->unsent[FAULT_INTERRUPTED];
}

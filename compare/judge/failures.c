#include "compare/judge/failures.h"

#include <math.h>

/* These tests are made after every round, so chance must never explain what they find. */
#define STANDARD_ERRORS 5
#define STREAK_CHANCE 1e-3

/* How far beyond the margin an error rate must be to count at once: if it shows in one round, and
 * if it shows in all. The odds of a failure must also be that many times the other arm's. */
#define OVERWHELMING_ONCE 0.1
#define OVERWHELMING_ALWAYS 0.01
#define OVERWHELMING_ODDS 10

enum {
    PART_UNMEASURED = PHASE_COUNT, /* the parts before it are the phases */
    PART_COUNT
};

double share_rate(struct share share)
{
    return share.requests > 0 ? share.failed / share.requests : 0;
}

static struct share share_add(struct share a, struct share b)
{
    return (struct share){a.failed + b.failed, a.requests + b.requests};
}

bool share_exceeds(struct share more, struct share fewer, double margin)
{
    if (more.requests == 0 || fewer.requests == 0)
        return false;
    double rate = share_rate(share_add(more, fewer));
    double error = sqrt(rate * (1 - rate) * (1 / more.requests + 1 / fewer.requests));
    return share_rate(more) - share_rate(fewer) > fmax(margin, STANDARD_ERRORS * error);
}

static struct share outcomes_share(const struct outcomes *outcomes)
{
    double failed = (double)outcomes_failed(outcomes);
    return (struct share){failed, failed + (double)outcomes->ok};
}

static struct share part_share(const struct round_arm *arm, size_t part)
{
    if (part < PHASE_COUNT)
        return outcomes_share(&arm->phases[part].counts.outcomes);
    double failed = (double)arm->unmeasured.failed;
    return (struct share){failed, failed + (double)arm->unmeasured.ok};
}

static const char *part_cause(const struct round_arm *arm, size_t part)
{
    if (part == PART_UNMEASURED)
        return arm->unmeasured.cause;
    const struct sample *sample = &arm->phases[part];
    enum error_class commonest = 0;
    for (enum error_class kind = 0; kind < ERROR_CLASS_COUNT; kind++)
        if (sample->counts.outcomes.errors[kind] > sample->counts.outcomes.errors[commonest])
            commonest = kind;
    return sample->causes[commonest] ? sample->causes[commonest] : error_class_name(commonest);
}

static void failures_count(struct failures *failures, const struct result_case *source, size_t arm)
{
    double most = 0;
    for (size_t i = 0; i < source->round_count; i++) {
        const struct round *round = &source->rounds[i];
        const struct round_arm *own = &round->arms[arm];
        bool is_credited = source->arm_count == 1 || (round->is_complete && !round->is_pilot);
        failures->excused += own->unmeasured.excused;
        if (!failures->cause)
            failures->cause = own->unmeasured.cause;
        for (size_t part = 0; part < PART_COUNT; part++) {
            struct share share = part_share(own, part);
            failures->all = share_add(failures->all, share);
            if (!is_credited || part == PART_UNMEASURED)
                failures->outside += (uint64_t)share.failed;
            if (share.failed > most)
                failures->cause = part_cause(own, part);
            most = fmax(most, share.failed);
        }
    }
    if (!failures->cause)
        failures->cause = "cause unknown";
}

/* A server that fails at random has streaks too. Its error rate outside the longest streak says
 * whether chance can explain that one. */
static bool streak_is_outage(const struct streaks *streaks, struct share all)
{
    double length = (double)streaks->longest_failures;
    double others = fmax(all.requests - length, 0) + 1;
    double rate = (fmax(all.failed - length, 0) + 1) / others;
    return streaks->longest_ns > 0 && others * pow(rate, length) < STREAK_CHANCE;
}

static void failures_find_outages(struct failures *failures, const struct result_case *source,
                                  size_t arm)
{
    double down_ns = 0, loaded_ns = 0;
    for (size_t i = 0; i < source->round_count; i++) {
        const struct round_arm *own = &source->rounds[i].arms[arm];
        loaded_ns += (double)own->loaded_ns;
        if (!streak_is_outage(&own->streaks, failures->all))
            continue;
        down_ns += (double)own->streaks.total_ns;
        if (own->streaks.longest_ns > failures->longest_outage_ns)
            failures->longest_outage_ns = own->streaks.longest_ns;
        failures->is_still_down = i + 1 == source->round_count && own->streaks.ongoing_ns > 0;
    }
    failures->down_share = down_ns > 0 ? down_ns / fmax(loaded_ns, down_ns) : 0;
}

static bool odds_are_overwhelming(struct share own, struct share other)
{
    double rate = share_rate(own), other_rate = share_rate(other);
    return rate * (1 - other_rate) > OVERWHELMING_ODDS * other_rate * (1 - rate);
}

static bool share_is_overwhelming(struct share own, struct share other, double margin)
{
    return odds_are_overwhelming(own, other) && share_exceeds(own, other, margin);
}

static struct share request_share(const struct result_case *source, size_t arm, size_t request)
{
    struct share share = {0};
    for (size_t i = 0; i < source->round_count; i++)
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
            const struct sample *sample = &source->rounds[i].arms[arm].phases[phase];
            if (sample->is_present)
                share = share_add(share, outcomes_share(&sample->requests[request].outcomes));
        }
    return share;
}

/* A request that is rare in the mix can fail every time, and hardly move the error rate. */
static void failures_compare_requests(struct failures *failures, const struct result_case *source,
                                      size_t arm, double margin)
{
    for (size_t request = 0;
         source->request_names.count > 1 && request < source->request_names.count; request++) {
        struct share own = request_share(source, arm, request);
        if (share_is_overwhelming(own, request_share(source, ARMS_MAX - 1 - arm, request),
                                  margin + OVERWHELMING_ONCE) &&
            share_rate(own) > share_rate(failures->overwhelming)) {
            failures->overwhelming = own;
            failures->overwhelmed_request = source->request_names.items[request];
        }
    }
}

static void failures_compare(struct failures *failures, const struct result_case *source,
                             size_t arm, struct share other_all, double margin)
{
    size_t compared = 0, worse = 0;
    for (size_t i = 0; i < source->round_count; i++) {
        bool is_compared = false, is_worse = false;
        for (size_t part = 0; part < PART_COUNT; part++) {
            struct share own = part_share(&source->rounds[i].arms[arm], part);
            struct share other = part_share(&source->rounds[i].arms[ARMS_MAX - 1 - arm], part);
            is_compared |= own.requests > 0 && other.requests > 0;
            if (!odds_are_overwhelming(own, other_all))
                continue;
            is_worse |= share_is_overwhelming(own, other, margin + OVERWHELMING_ALWAYS);
            if (share_is_overwhelming(own, other, margin + OVERWHELMING_ONCE) &&
                share_rate(own) > share_rate(failures->overwhelming))
                failures->overwhelming = own;
        }
        compared += is_compared && (source->rounds[i].is_complete || is_worse);
        worse += is_worse;
    }
    failures->is_always_worse = worse >= 2 && worse == compared;
}

/* The longest of any round. */
struct waits {
    uint64_t any_ns;     /* even in an excused warm-up */
    uint64_t silence_ns; /* with no reply to any request */
    uint64_t counted_ns; /* that silence, or a wait in a measured phase */
};

static struct waits waits_gather(const struct result_case *source, size_t arm)
{
    struct streaks all = {0};
    uint64_t measured_ns = 0;
    for (size_t i = 0; i < source->round_count; i++) {
        const struct round_arm *own = &source->rounds[i].arms[arm];
        streaks_append(&all, &own->streaks);
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
            for (size_t request = 0;
                 own->phases[phase].is_present && request < source->request_names.count; request++)
                measured_ns =
                    greatest(measured_ns, own->phases[phase].requests[request].latency.max_ns);
    }
    return (struct waits){greatest(measured_ns, all.longest_wait_ns), all.longest_silence_ns,
                          greatest(measured_ns, all.longest_silence_ns)};
}

/* Of a lone arm. */
static uint64_t mean_wait_ns(const struct result_case *source)
{
    uint64_t sum_ns = 0, count = 0;
    for (size_t i = 0; i < source->round_count; i++)
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
            sum_ns += source->rounds[i].arms[0].phases[phase].service.sum_ns;
            count += source->rounds[i].arms[0].phases[phase].service.count;
        }
    return count ? sum_ns / count : 0;
}

static uint64_t wait_if_stall(uint64_t wait_ns, uint64_t other_ns)
{
    return other_ns > 0 && wait_is_stall(wait_ns, other_ns) ? wait_ns : 0;
}

void failures_gather(struct failures failures[ARMS_MAX], const struct result_case *source,
                     double margin)
{
    for (size_t arm = 0; arm < source->arm_count; arm++) {
        failures[arm] = (struct failures){0};
        failures_count(&failures[arm], source, arm);
        failures_find_outages(&failures[arm], source, arm);
    }
    if (source->arm_count == 1) {
        failures->hang_ns = wait_if_stall(waits_gather(source, 0).silence_ns, mean_wait_ns(source));
        return;
    }
    struct waits waits[ARMS_MAX] = {waits_gather(source, 0), waits_gather(source, 1)};
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        size_t other = ARMS_MAX - 1 - arm;
        failures_compare(&failures[arm], source, arm, failures[other].all, margin);
        failures_compare_requests(&failures[arm], source, arm, margin);
        failures[arm].stall_ns = wait_if_stall(waits[arm].any_ns, waits[other].any_ns);
        failures[arm].hang_ns = wait_if_stall(waits[arm].silence_ns, waits[other].counted_ns);
    }
}

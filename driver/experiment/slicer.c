#include "driver/experiment/slicer.h"

#include "driver/experiment/planner.h"
#include "scenarios/base/random.h"

void slicer_init(struct slicer *slicer, const struct schedule *schedule,
                 const struct arm_group *group, const struct phase_plan *phase)
{
    *slicer = (struct slicer){
        .schedule = *schedule, .group = *group, .pair_count = 1, .slice_ns = phase->slice_ns};
    if (group->count > 1 && phase->slice_ns > 0)
        slicer->pair_count =
            greatest(1, least(phase->duration_ns / phase->slice_ns, schedule->requests));
}

/* How much of `whole` the first `pairs` cover. */
static uint64_t slicer_share(const struct slicer *slicer, uint64_t whole, uint64_t pairs)
{
    return whole / slicer->pair_count * pairs + least(whole % slicer->pair_count, pairs);
}

static struct stretch slicer_stretch(const struct slicer *slicer, size_t arm, uint64_t pair)
{
    const struct schedule *schedule = &slicer->schedule;
    bool is_fixed_work = schedule->requests != NEVER;
    if (schedule->rate > 0) {
        uint64_t until_ns = slicer_share(slicer, schedule_span_ns(schedule), pair + 1);
        bool runs_out = is_fixed_work && pair + 1 == slicer->pair_count;
        return (struct stretch){slicer->arms[arm].reached_ns, runs_out ? NEVER : until_ns, NEVER};
    }
    if (is_fixed_work)
        return (struct stretch){0, NEVER, slicer_share(slicer, schedule->requests, pair + 1)};
    return (struct stretch){slicer_share(slicer, schedule->duration_ns, pair),
                            slicer_share(slicer, schedule->duration_ns, pair + 1), NEVER};
}

static bool slicer_has_no_work(const struct slicer *slicer, size_t arm)
{
    return slicer->arms[arm].is_spent && slicer->schedule.requests != NEVER;
}

static bool slicer_has_journeys_left(const struct slicer *slicer)
{
    return slicer->arms[0].has_journeys_left || slicer->arms[1].has_journeys_left;
}

/* False if the arm skips this turn. */
static bool slicer_fill(const struct slicer *slicer, uint64_t pair, struct slice *slice)
{
    const struct slicer_arm *own = &slicer->arms[slice->arm];
    if (pair < slicer->pair_count) {
        slice->stretch = slicer_stretch(slicer, slice->arm, pair);
        return !slicer_has_no_work(slicer, slice->arm) &&
               slice->stretch.from_ns < slice->stretch.until_ns;
    }
    slice->stretch = (struct stretch){own->reached_ns, own->reached_ns, 0};
    slice->finish_ns = slicer->slice_ns ? slicer->slice_ns : NEVER;
    return own->has_journeys_left;
}

bool slicer_next(struct slicer *slicer, struct slice *slice)
{
    const struct arm_group *group = &slicer->group;
    while (slicer->turn < slicer->pair_count * group->count || slicer_has_journeys_left(slicer)) {
        uint64_t pair = slicer->turn / group->count;
        uint64_t first =
            random_at(random_at(slicer->schedule.key, STREAM_ORDER), pair) % group->count;
        size_t arm = group->arms[(first + slicer->turn++) % group->count];
        *slice = (struct slice){arm, .is_whole = slicer->pair_count == 1, .time_left_ns = NEVER};
        if (slicer_fill(slicer, pair, slice))
            return true;
    }
    return false;
}

void slicer_note(struct slicer *slicer, size_t arm, const struct slice_outcome *outcome)
{
    struct slicer_arm *account = &slicer->arms[arm];
    uint64_t pair = (slicer->turn - 1) / slicer->group.count;
    size_t half = pair * 2 >= slicer->pair_count;
    account->reached_ns = outcome->reached_ns;
    account->is_spent = outcome->is_spent;
    account->has_journeys_left = outcome->has_journeys_left;
    account->slices++;
    account->waiting_ns += outcome->waiting_ns;
    account->ok[half] += outcome->ok;
    account->measured_ns[half] += outcome->measured_ns;
}

bool slicer_has_finished(const struct slicer *slicer, size_t arm)
{
    uint64_t pair = (slicer->turn - 1) / slicer->group.count;
    return (pair + 1 >= slicer->pair_count || slicer_has_no_work(slicer, arm)) &&
           !slicer->arms[arm].has_journeys_left;
}

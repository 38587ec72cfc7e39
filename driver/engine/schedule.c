#include "driver/engine/schedule.h"

#include <math.h>

#include "scenarios/base/random.h"
#include "scenarios/base/units.h"

enum {
    STREAM_GAPS,
    STREAM_MIX,
    STREAM_VALUES
};

static uint64_t schedule_gaps_ns(const struct schedule *schedule, double gaps)
{
    if (schedule->ramp.count > 0)
        return ramp_time_ns(&schedule->ramp, gaps);
    /* Later than any run lasts, with room left to add a clock reading. */
    const double latest_ns = 0x1p62;
    return (uint64_t)llround(fmin(gaps * (double)NS_PER_S / schedule->rate, latest_ns));
}

void schedule_seek(const struct schedule *schedule, struct schedule_cursor *cursor, uint64_t index)
{
    if (schedule->rate > 0) {
        if (schedule->arrivals == ARRIVALS_UNIFORM) {
            cursor->gaps = (double)index;
        } else {
            uint64_t key = random_at(schedule->key, STREAM_GAPS);
            for (uint64_t i = cursor->index; i < index; i++)
                cursor->gaps -= log(random_fraction(random_at(key, i)));
        }
        cursor->offset_ns = schedule_gaps_ns(schedule, cursor->gaps);
    }
    cursor->index = index;
}

void schedule_leap(const struct schedule *schedule, struct schedule_cursor *cursor, uint64_t count)
{
    cursor->index += count;
    cursor->gaps += (double)count;
    cursor->offset_ns = schedule_gaps_ns(schedule, cursor->gaps);
}

struct ramp_point schedule_at(const struct schedule *schedule, uint64_t offset_ns)
{
    if (schedule->ramp.count > 0)
        return ramp_at(&schedule->ramp, offset_ns);
    return (struct ramp_point){0, schedule->rate,
                               (double)offset_ns * schedule->rate / (double)NS_PER_S};
}

uint64_t schedule_stage_end_ns(const struct schedule *schedule, uint64_t offset_ns)
{
    uint64_t end_ns = 0;
    for (size_t i = 0; i < schedule->ramp.count; i++) {
        end_ns += schedule->ramp.stages[i].duration_ns;
        if (offset_ns < end_ns && end_ns < schedule->duration_ns)
            return end_ns;
    }
    return schedule->duration_ns;
}

uint64_t schedule_span_ns(const struct schedule *schedule)
{
    if (schedule->requests == NEVER)
        return schedule->duration_ns;
    return schedule_gaps_ns(schedule, (double)schedule->requests);
}

uint64_t schedule_request_key(const struct schedule *schedule, uint64_t index)
{
    return random_at(random_at(schedule->key, STREAM_VALUES), schedule->first_seq + index);
}

uint32_t schedule_pick(const struct schedule *schedule, uint64_t index, const uint64_t *bounds,
                       uint32_t count)
{
    if (count == 1)
        return 0;
    uint64_t draw = random_at(random_at(schedule->key, STREAM_MIX), index) % bounds[count - 1];
    uint32_t low = 0;
    uint32_t high = count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (draw < bounds[middle])
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

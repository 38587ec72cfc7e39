#include "scenarios/ramp.h"

#include <math.h>

#include "scenarios/base/units.h"

/* The requests in a stage's first `time_ns`: the area under its rate. */
static double stage_requests(const struct ramp_stage *stage, uint64_t time_ns)
{
    double part = (double)time_ns / (double)stage->duration_ns;
    double mean_rate = stage->from_rate + (stage->to_rate - stage->from_rate) * part / 2;
    return mean_rate * (double)time_ns / (double)NS_PER_S;
}

uint64_t ramp_duration_ns(const struct ramp *ramp)
{
    uint64_t duration_ns = 0;
    for (size_t i = 0; i < ramp->count; i++)
        duration_ns += ramp->stages[i].duration_ns;
    return duration_ns;
}

struct ramp_point ramp_at(const struct ramp *ramp, uint64_t time_ns)
{
    struct ramp_point point = {0};
    const struct ramp_stage *stage = ramp->stages;
    for (; point.stage + 1 < ramp->count && time_ns >= stage->duration_ns; point.stage++, stage++) {
        point.requests += stage_requests(stage, stage->duration_ns);
        time_ns -= stage->duration_ns;
    }
    time_ns = time_ns < stage->duration_ns ? time_ns : stage->duration_ns;
    point.requests += stage_requests(stage, time_ns);
    point.rate = stage->from_rate +
                 (stage->to_rate - stage->from_rate) * (double)time_ns / (double)stage->duration_ns;
    return point;
}

uint64_t ramp_time_ns(const struct ramp *ramp, double requests)
{
    /* Rounding must not move a stage's first request to the very end of the one before. */
    const double tolerance = 1e-6;
    uint64_t start_ns = 0;
    for (const struct ramp_stage *stage = ramp->stages; stage < ramp->stages + ramp->count;
         stage++) {
        double all = stage_requests(stage, stage->duration_ns);
        if (requests < all - tolerance) {
            if (requests <= 0)
                return start_ns;
            double slope =
                (stage->to_rate - stage->from_rate) * (double)NS_PER_S / (double)stage->duration_ns;
            double rate = sqrt(fmax(0, stage->from_rate * stage->from_rate + 2 * slope * requests));
            return start_ns +
                   (uint64_t)llround(2 * requests / (stage->from_rate + rate) * (double)NS_PER_S);
        }
        requests -= all;
        start_ns += stage->duration_ns;
    }
    return start_ns;
}

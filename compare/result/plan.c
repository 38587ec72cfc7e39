#include "compare/result/plan.h"

const char *phase_name(enum phase phase)
{
    return phase == PHASE_SATURATION ? "saturation" : "equal_load";
}

bool plan_burns_at_rest(const struct plan *plan)
{
    return plan->pilot[0].rest_cores > REST_CORES_MAX || plan->pilot[1].rest_cores > REST_CORES_MAX;
}

#include "compare/result/plan.h"

const char *phase_name(enum phase phase)
{
    return phase == PHASE_SATURATION ? "saturation" : "equal_load";
}

bool plan_burns_at_rest(const struct plan *plan)
{
    return plan->pilot[0].rest_cores > REST_CORES_MAX || plan->pilot[1].rest_cores > REST_CORES_MAX;
}

enum phase plan_cost_phase(const struct plan *plan)
{
    return plan->phases[PHASE_EQUAL_LOAD].is_run ? PHASE_EQUAL_LOAD : PHASE_SATURATION;
}

#include "compare/result/plan.h"

const char *phase_name(enum phase phase)
{
    return phase == PHASE_SATURATION ? "saturation" : "equal_load";
}

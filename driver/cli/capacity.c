#include "driver/cli/capacity.h"

#include <stdio.h>

#include "compare/report/capacity.h"
#include "driver/cli/progress.h"
#include "driver/experiment/capacity.h"

static void capacity_on_trial(const struct capacity_arm *arm)
{
    struct text line = {0};
    capacity_write_progress(arm, &line);
    fputs(text_string(&line), stderr);
    text_free(&line);
}

size_t capacity_room(const struct invocation *invocation)
{
    size_t room = 0;
    for (size_t i = 0; i < invocation->scenario_count; i++)
        room += capacity_cases_max(&invocation->scenarios[i]);
    return room;
}

void capacity_measure(const struct invocation *invocation, const struct builds *builds,
                      struct result *result, int stop_descriptor)
{
    for (size_t i = 0; i < invocation->scenario_count; i++)
        capacity_run(&invocation->scenarios[i], builds, result, stop_descriptor,
                     &progress_quiet_observer, invocation->quiet ? NULL : capacity_on_trial);
    result->planned_cases = (uint32_t)result->case_count;
}

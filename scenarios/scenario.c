#include "scenarios/scenario.h"

#include <string.h>

const char *protocol_name(enum protocol protocol)
{
    static const char *const names[] = {"h1", "h2", "h2c", "h2c-upgrade"};
    return names[protocol];
}

bool scenario_paths_differ(const struct scenario *scenario)
{
    const char *baseline = scenario->arms[ARM_BASELINE].url.path;
    const char *candidate = scenario->arms[ARM_CANDIDATE].url.path;
    if (!baseline || !candidate || strcmp(baseline, candidate) == 0)
        return false;
    for (size_t i = 0; i < scenario->request_count; i++)
        if (!scenario->requests[i].path)
            return true;
    return false;
}

#include "scenarios/scenario.h"

#include <math.h>
#include <string.h>

const struct protocol_info *protocol_info(enum protocol protocol)
{
    static const struct protocol_info protocols[PROTOCOL_COUNT] = {
        [PROTOCOL_H1] = {"h1", .runs_in_clear = true, .runs_over_tls = true},
        [PROTOCOL_H2] = {"h2", .runs_over_tls = true, .has_streams = true},
        [PROTOCOL_H2C] = {"h2c", .runs_in_clear = true, .has_streams = true},
        [PROTOCOL_H2C_UPGRADE] = {"h2c-upgrade", .runs_in_clear = true, .has_streams = true},
    };
    return &protocols[protocol];
}

const char *protocol_name(enum protocol protocol)
{
    return protocol_info(protocol)->name;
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

double scenario_request_share(const struct scenario *scenario, uint32_t request)
{
    if (request == ALL_REQUESTS)
        return 1;
    double total = 0;
    for (size_t i = 0; i < scenario->request_count; i++)
        total += scenario->requests[i].weight;
    return scenario->requests[request - 1].weight / total;
}

double scenario_requests_per_tail(const struct scenario *scenario)
{
    double most = 0;
    for (size_t i = 0; i < rules_count(&scenario->rules); i++) {
        struct metric_rule rule = rules_at(&scenario->rules, i);
        if (rule.gate.origin != GATE_OFF || rule.limit.has_max)
            most = fmax(most, metric_requests_per_tail(rule.metric) /
                                  scenario_request_share(scenario, rule.request));
    }
    return most;
}

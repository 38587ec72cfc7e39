#include "driver/engine/engine.h"

struct engine_spec engine_spec_make(const struct plan *plan, const struct scenario *scenario)
{
    return (struct engine_spec){
        .protocol = plan->protocol,
        .connections = plan->connections,
        .streams = plan->streams,
        .threads = plan->threads,
        .cpus = plan->driver_cpus,
        .timeout_ns = plan->timeout_ns,
        .stage_count = plan->ramp.count,
        .arms_at_once = plan->turns == TURNS_EXCLUSIVE ? 1 : scenario->arm_count,
        .urls = {&scenario->arms[0].url, &scenario->arms[1].url},
        .arm_count = scenario->arm_count,
        .requests = scenario->requests,
        .request_count = scenario->request_count,
        .requests_per_connection = scenario->load.requests_per_connection,
        .source_addresses = scenario->load.source_addresses,
        .tls = scenario->tls,
    };
}

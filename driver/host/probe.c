#include "driver/host/probe.h"

#include <stdlib.h>
#include <strings.h>

#include "driver/load/load.h"

struct probe {
    struct request request;
    struct pair host;
    struct engine *engine;
};

struct probe *probe_create(const struct engine_spec *spec, const struct readiness *ready,
                           struct error *error)
{
    struct probe *probe = memory_allocate(1, sizeof *probe);
    probe->request = (struct request){"ready", 1, "GET", .path = ready->path};
    for (unsigned status = 200; status < 400; status++)
        probe->request.expected_statuses[status] = true;
    const struct pairs *headers = &spec->requests[0].headers;
    for (size_t i = 0; i < headers->count; i++) {
        if (strcasecmp(headers->items[i].key, "Host") == 0) {
            probe->host = headers->items[i];
            probe->request.headers = (struct pairs){&probe->host, 1};
            if (spec->requests[0].header_templates)
                probe->request.header_templates = &spec->requests[0].header_templates[i];
        }
    }
    struct engine_spec own = engine_spec_aside(spec, &probe->request, 1);
    own.timeout_ns = least(spec->timeout_ns, ready->timeout_ns);
    probe->engine = load_create(&own, error);
    if (probe->engine)
        return probe;
    free(probe);
    return NULL;
}

void probe_destroy(struct probe *probe)
{
    if (probe)
        probe->engine->ops->destroy(probe->engine);
    free(probe);
}

static bool probe_request(struct probe *probe, size_t arm, struct error *why)
{
    struct slice slice = {arm, {0, NEVER, NEVER}, true, NEVER, 0};
    if (probe->engine->ops->run_slice(probe->engine, &slice).ok > 0)
        return true;
    struct tally *tally = tally_create(1, 0, 0);
    probe->engine->ops->collect(probe->engine, arm, tally);
    error_set(why, "no reply");
    for (size_t class = 0; class < ERROR_CLASS_COUNT; class ++)
        if (tally->causes[class][0])
            error_set(why, "%s", tally->causes[class]);
    free(tally);
    return error_prefix(why, "GET %s", probe->request.path);
}

bool probe_ask(struct probe *probe, size_t arm, const struct addresses *addresses, uint16_t port,
               struct error *why)
{
    struct engine_phase phase = {arm,   *addresses, port, {.duration_ns = NEVER, .requests = 1},
                                 false, NULL};
    struct engine_contact contact = probe->engine->ops->prepare(probe->engine, &phase);
    bool is_ready = contact.is_made ? probe_request(probe, arm, why)
                                    : error_set(why, "%s", contact.failure.cause);
    probe->engine->ops->disconnect(probe->engine, arm);
    return is_ready;
}

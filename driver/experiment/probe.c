#include "driver/experiment/probe.h"

#include <stdlib.h>
#include <strings.h>

#include "driver/load/clock.h"

struct probe {
    struct scenario scenario; /* one connection, and one request */
    struct request request;
    struct pair host;
    struct load *load;
};

struct probe *probe_create(const struct load_setup *setup, struct error *error)
{
    const struct scenario *asked = setup->scenario;
    struct probe *probe = memory_allocate(1, sizeof *probe);
    probe->request = (struct request){"ready", 1, "GET", .path = asked->ready.path};
    for (unsigned status = 200; status < 400; status++)
        probe->request.expected_statuses[status] = true;
    const struct pairs *headers = &asked->requests[0].headers;
    for (size_t i = 0; i < headers->count; i++) {
        if (strcasecmp(headers->items[i].key, "Host") == 0) {
            probe->host = headers->items[i];
            probe->request.headers = (struct pairs){&probe->host, 1};
            if (asked->requests[0].header_templates)
                probe->request.header_templates = &asked->requests[0].header_templates[i];
        }
    }
    probe->scenario = *asked;
    probe->scenario.requests = &probe->request;
    probe->scenario.request_count = 1;
    probe->scenario.load.ramp.count = 0;
    probe->scenario.load.connections = probe->scenario.load.streams = 1;
    probe->scenario.load.timeout_ns = least(asked->load.timeout_ns, asked->ready.timeout_ns);

    struct load_setup own = *setup;
    own.scenario = &probe->scenario;
    own.threads = 1;
    own.pulse = NULL;
    probe->load = load_create(&own, error);
    if (probe->load)
        return probe;
    free(probe);
    return NULL;
}

void probe_destroy(struct probe *probe)
{
    if (probe)
        load_destroy(probe->load);
    free(probe);
}

static bool probe_request(struct probe *probe, size_t arm, struct error *why)
{
    struct load_slice slice = {arm, {0, NEVER, NEVER}, true, NEVER};
    if (load_run_slice(probe->load, &slice).ok > 0)
        return true;
    struct tally *tally = tally_create(1, 0);
    load_collect(probe->load, arm, tally);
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
    struct load_phase phase = {arm, *addresses, port, {.duration_ns = NEVER, .requests = 1}, false};
    struct load_contact contact = load_prepare(probe->load, &phase);
    bool is_ready = contact.is_made ? probe_request(probe, arm, why)
                                    : error_set(why, "%s", contact.setback.cause);
    load_disconnect(probe->load, arm);
    return is_ready;
}

/* The settings that make two results comparable, as text. */
#include "scenarios/scenario.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "scenarios/options/credentials.h"
#include "scenarios/traffic/table.h"

/* Stands for bytes that may be private: their length and their 64-bit FNV-1a hash. */
static const char *digest_text(const char *bytes, size_t length, struct arena *arena)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3U;
    return arena_format(arena, "(%zu bytes, hash %016" PRIx64 ")", length, hash);
}

/* Exact, and in a form that a scenario accepts. */
static const char *time_text(uint64_t time_ns, struct arena *arena)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    if (time_ns == TIME_AUTO)
        return "auto";
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(units) && time_ns % 1000 == 0; unit++)
        time_ns /= 1000;
    return arena_format(arena, "%" PRIu64 "%s", time_ns, units[unit]);
}

static const char *count_text(uint64_t count, const char *if_zero, struct arena *arena)
{
    return count ? arena_format(arena, "%" PRIu64, count) : if_zero;
}

static const char *switch_text(bool is_on)
{
    return is_on ? "on" : "off";
}

static void load_hold(struct pairs *held, const struct load_settings *load, struct arena *arena)
{
    const char *rate = load->rate_mode == RATE_MAX ? "max" : "auto";
    if (load->rate_mode == RATE_FIXED)
        rate = arena_format(arena, "%.15g", load->rate);
    pairs_add(held, arena, "load.connections", count_text(load->connections, "0", arena));
    pairs_add(held, arena, "load.streams", count_text(load->streams, "0", arena));
    pairs_add(held, arena, "load.threads", count_text(load->threads, "auto", arena));
    pairs_add(held, arena, "load.rate", rate);
    for (size_t i = 0; i < load->ramp.count; i++) {
        const struct ramp_stage *stage = &load->ramp.stages[i];
        pairs_add(held, arena, arena_format(arena, "load.stages[%zu]", i),
                  arena_format(arena, "%s from %.15g to %.15g",
                               time_text(stage->duration_ns, arena), stage->from_rate,
                               stage->to_rate));
    }
    pairs_add(held, arena, "load.arrivals",
              load->arrivals == ARRIVALS_POISSON ? "poisson" : "uniform");
    if (load->requests)
        pairs_add(held, arena, "load.requests", count_text(load->requests, "0", arena));
    else
        pairs_add(held, arena, "load.duration", time_text(load->duration_ns, arena));
    pairs_add(held, arena, "load.warmup", time_text(load->warmup_ns, arena));
    pairs_add(held, arena, "load.timeout", time_text(load->timeout_ns, arena));
    pairs_add(held, arena, "load.requests_per_connection",
              count_text(load->requests_per_connection, "unlimited", arena));
    if (load->source_addresses.count)
        pairs_add(held, arena, "load.source_addresses",
                  arena_format(arena, "(%zu)", load->source_addresses.count));
}

static void tls_hold(struct pairs *held, const struct tls_settings *tls, struct arena *arena)
{
    static const char *const versions[] = {"any", "1.2", "1.3"};
    pairs_add(held, arena, "tls.insecure", switch_text(tls->insecure));
    pairs_add(held, arena, "tls.version", versions[tls->version]);
    pairs_add(held, arena, "tls.resume", switch_text(tls->resume));
    if (tls->ciphers)
        pairs_add(held, arena, "tls.ciphers", tls->ciphers);
    if (tls->groups)
        pairs_add(held, arena, "tls.groups", tls->groups);
    if (tls->cert)
        pairs_add(held, arena, "tls.cert", "(given)");
}

static void experiment_hold(struct pairs *held, const struct experiment_settings *experiment,
                            struct arena *arena)
{
    pairs_add(held, arena, "experiment.slice",
              experiment->slice_ns ? time_text(experiment->slice_ns, arena) : "off");
    pairs_add(held, arena, "experiment.restart",
              experiment->restart == RESTART_ROUND ? "round" : "never");
    pairs_add(held, arena, "experiment.exclusive", switch_text(experiment->exclusive));
}

static const char *path_text(const char *path, struct arena *arena)
{
    const char *query = strchr(path, '?');
    if (!query)
        return path;
    return arena_format(arena, "%.*s?%s", (int)(query - path), path,
                        digest_text(query + 1, strlen(query + 1), arena));
}

static const char *statuses_text(const bool statuses[STATUS_LIMIT], struct arena *arena)
{
    const char *text = "";
    for (unsigned status = 0; status < STATUS_LIMIT; status++) {
        if (!statuses[status])
            continue;
        unsigned first = status;
        while (status + 1 < STATUS_LIMIT && statuses[status + 1])
            status++;
        text = arena_format(arena, "%s%s%u", text, *text ? "," : "", first);
        if (status > first)
            text = arena_format(arena, "%s-%u", text, status);
    }
    return text;
}

static void request_add(struct pairs *held, struct arena *arena, size_t index, const char *key,
                        const char *value)
{
    pairs_add(held, arena, arena_format(arena, "requests[%zu].%s", index, key), value);
}

static void header_hold(struct pairs *held, size_t index, const struct pair *header,
                        struct arena *arena)
{
    char *key = arena_format(arena, "requests[%zu].headers.%s", index, header->key);
    for (char *at = key; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    /* A header may repeat, but the keys become those of a JSON object. */
    const char *unique = key;
    for (unsigned repeat = 2; pairs_find(held, unique); repeat++)
        unique = arena_format(arena, "%s[%u]", key, repeat);
    pairs_add(held, arena, unique,
              credential_names_header(header->key)
                  ? "(secret)"
                  : digest_text(header->value, strlen(header->value), arena));
}

/* A comparison of plain "/" lists no path, which keeps the fingerprint of those that are stored. */
static const char *arms_path(const struct scenario *scenario)
{
    const char *path = scenario->arms[0].url.path;
    if (scenario->paths_may_differ)
        return "(each arm's own)";
    return scenario->arm_count > 1 && path && strcmp(path, "/") == 0 ? NULL : path;
}

static void request_hold(struct pairs *held, const struct scenario *scenario, size_t index,
                         struct arena *arena)
{
    const struct request *request = &scenario->requests[index];
    const char *path = request->path ? request->path : arms_path(scenario);
    request_add(held, arena, index, "method", request->method);
    if (path)
        request_add(held, arena, index, "path", path_text(path, arena));
    request_add(held, arena, index, "weight", count_text(request->weight, "0", arena));
    struct pairs headers = {0};
    for (size_t i = 0; i < request->headers.count; i++)
        header_hold(&headers, index, &request->headers.items[i], arena);
    for (size_t i = 0; i < headers.count; i++)
        pairs_add(held, arena, headers.items[i].key, headers.items[i].value);
    if (request->body)
        request_add(held, arena, index, "body",
                    digest_text(request->body, request->body_length, arena));
    request_add(held, arena, index, "expect.status",
                statuses_text(request->expected_statuses, arena));
    if (request->expected_body)
        request_add(held, arena, index, "expect.body",
                    digest_text(request->expected_body, strlen(request->expected_body), arena));
}

static void table_hold(struct pairs *held, const char *key, const struct table *table,
                       uint64_t hash, struct arena *arena)
{
    pairs_add(held, arena, key,
              arena_format(arena, "(%zu rows, hash %016" PRIx64 ")", table->row_count, hash));
}

struct pairs scenario_held_fixed(const struct scenario *scenario, struct arena *arena)
{
    struct pairs held = {0};
    bool is_tls = scenario->arms[0].url.is_tls;
    pairs_add(&held, arena, "protocol", protocol_name(scenario->protocol));
    pairs_add(&held, arena, "scheme", is_tls ? "https" : "http");
    load_hold(&held, &scenario->load, arena);
    if (is_tls)
        tls_hold(&held, &scenario->tls, arena);
    experiment_hold(&held, &scenario->experiment, arena);
    for (size_t i = 0; i < scenario->request_count; i++)
        request_hold(&held, scenario, i, arena);
    if (scenario->data)
        table_hold(&held, "data", scenario->data, scenario->data_hash, arena);
    if (scenario->urls)
        table_hold(&held, "urls", scenario->urls, scenario->urls->columns[0].hash, arena);
    return held;
}

#include "driver/experiment/launch.h"

#include "driver/experiment/probe.h"
#include "driver/load/clock.h"
#include "driver/server/port.h"

#define ACCEPT_TIMEOUT_NS (250 * NS_PER_MS)
#define POLL_MIN_NS (250 * NS_PER_US)

static struct cpus launch_cpus(const struct stage *stage)
{
    const struct pinning *pinning = &stage->pinning;
    return cpus_count(&pinning->server) > 0 ? pinning->server : pinning->usable;
}

static bool launch_locate(struct contender *contender, const struct arm *arm, struct error *error)
{
    if (!arm->unix_socket)
        return addresses_resolve(&contender->addresses, arm->resolve ? arm->resolve : arm->url.host,
                                 contender->port, error);
    struct arena arena = {0};
    const char *path = contender->server
                           ? server_expand(contender->server, arm->unix_socket, &arena)
                           : arm->unix_socket;
    bool is_found = addresses_of_socket_file(&contender->addresses, path, error);
    arena_free(&arena);
    return is_found;
}

static const struct address *launch_find_listener(const struct contender *contender)
{
    for (size_t i = 0; i < contender->addresses.count; i++) {
        const struct address *address = &contender->addresses.items[i];
        if (port_accepts(address_socket(address), address->length, ACCEPT_TIMEOUT_NS))
            return address;
    }
    return NULL;
}

static bool launch_start(struct stage *stage, size_t index, struct error *error)
{
    const struct arm *arm = &stage->scenario->arms[index];
    struct contender *contender = &stage->contenders[index];
    if (contender->port == 0) {
        if (!port_find_free(&contender->port, error))
            return false;
    } else if (launch_locate(contender, arm, error)) {
        /* Whatever listens there would pass for the server, and get its load. */
        const struct address *taken = launch_find_listener(contender);
        if (taken)
            return error_set(error,
                             "another process already listens on %s, where the %s is to start",
                             address_name(taken).text, arm->name);
    }
    struct server_launch launch = {arm, contender->port, stage->round_number, launch_cpus(stage)};
    contender->server = server_start(&launch, error);
    return contender->server != NULL;
}

static bool launch_is_ready(struct stage *stage, size_t arm, struct error *why)
{
    const struct contender *contender = &stage->contenders[arm];
    if (stage->probe)
        return probe_ask(stage->probe, arm, &contender->addresses, contender->port, why);
    return !contender->server || launch_find_listener(contender) ||
           error_set(why, "nothing listens on %s",
                     address_name(&contender->addresses.items[0]).text);
}

static bool launch_await(struct stage *stage, size_t arm, uint64_t started_ns)
{
    struct server *server = stage->contenders[arm].server;
    uint64_t timeout_ns = stage->scenario->ready.timeout_ns;
    struct error why;
    while (!launch_is_ready(stage, arm, &why)) {
        uint64_t waited_ns = clock_now_ns() - started_ns;
        if (!stage_may_go_on(stage))
            return false;
        if (server && server_exited(server, &why))
            return stage_condemn(stage, arm, FATE_NOT_STARTED, why.message);
        if (waited_ns >= timeout_ns) {
            error_prefix(&why, "was not ready within %s", units_time((double)timeout_ns).text);
            return stage_condemn(stage, arm, server ? FATE_NOT_STARTED : FATE_UNREACHABLE,
                                 why.message);
        }
        /* This keeps the start-up time good to 2%, however long it is. */
        stage_sleep(stage, greatest(waited_ns / 50, POLL_MIN_NS));
    }
    return true;
}

bool launch_bring_up(struct stage *stage, size_t index)
{
    const struct arm *arm = &stage->scenario->arms[index];
    struct contender *contender = &stage->contenders[index];
    struct error error;
    contender->port = arm->url.port;
    if (arm->start && !launch_start(stage, index, &error))
        return stage_fail(stage, &error);
    uint64_t started_ns = clock_now_ns();
    if (!launch_locate(contender, arm, &error))
        return stage_fail(stage, &error);
    if (!launch_await(stage, index, started_ns))
        return false;
    contender->is_up = true;
    if (contender->server) {
        struct round_arm *record = &stage->round->arms[index];
        record->startup_ns = (double)(clock_now_ns() - started_ns);
        launch_meter(stage, index, &contender->addresses.items[0]);
        record->startup_cpu_ns = meter_read_cpu_ns(contender->meter);
    }
    return true;
}

void launch_meter(struct stage *stage, size_t index, const struct address *address)
{
    const struct arm *arm = &stage->scenario->arms[index];
    struct contender *contender = &stage->contenders[index];
    struct identity *identity = &stage->record->arms[index];
    if (contender->meter || identity->cpu_missing)
        return;
    struct meter_subject subject = {
        .arm = arm,
        .keeper = contender->server ? server_keeper(contender->server) : 0,
        .address = address_socket(address),
        .port = contender->port,
        .round = stage->round_number,
        .cpus = launch_cpus(stage),
        .folder = contender->server ? server_folder(contender->server) : NULL,
        .tls = &stage->scenario->tls,
    };
    struct error why;
    contender->meter = meter_open(&subject, &why);
    if (contender->meter)
        identity->cpu_source = meter_source(contender->meter);
    else
        identity->cpu_missing = arena_string(stage->arena, why.message);
}

void launch_take_down(struct contender *contender)
{
    if (contender->meter)
        meter_close(contender->meter);
    server_stop(contender->server);
    *contender = (struct contender){.is_identified = contender->is_identified};
}

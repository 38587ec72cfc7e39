#include "driver/experiment/launch.h"

#include <errno.h>
#include <unistd.h>

#include "driver/experiment/probe.h"
#include "driver/load/clock.h"
#include "driver/server/port.h"

#define ACCEPT_TIMEOUT_NS (250 * NS_PER_MS)
#define POLL_MIN_NS (250 * NS_PER_US)

struct cpus launch_cpus(const struct testbed *testbed)
{
    const struct pinning *pinning = &testbed->pinning;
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

bool launch_is_refused(const struct testbed *testbed, size_t index)
{
    const struct addresses *addresses = &testbed->contenders[index].addresses;
    for (size_t i = 0; i < addresses->count; i++) {
        const struct address *address = &addresses->items[i];
        if (port_accepts(address_socket(address), address->length, ACCEPT_TIMEOUT_NS) ||
            (errno != ECONNREFUSED && errno != ENOENT))
            return false;
    }
    return true;
}

bool launch_choose_port(struct testbed *testbed, size_t index, struct error *error)
{
    const struct arm *arm = &testbed->scenario->arms[index];
    struct contender *contender = &testbed->contenders[index];
    if (contender->is_up || contender->is_port_chosen)
        return true;
    contender->is_port_chosen = true;
    contender->port = arm->url.port;
    if (!arm->start || arm->url.port != 0)
        return true;
    /* The other arm's port looks free too until its server has started. */
    do {
        if (!port_find_free(&contender->port, error))
            return false;
    } while (contender->port == testbed->contenders[ARMS_MAX - 1 - index].port);
    return true;
}

static bool launch_start(struct testbed *testbed, size_t index, struct error *error)
{
    const struct arm *arm = &testbed->scenario->arms[index];
    struct contender *contender = &testbed->contenders[index];
    if ((arm->url.port != 0 || !arm->unix_socket) && launch_locate(contender, arm, error)) {
        /* Whatever listens there would pass for the server, and get its load. */
        const struct address *taken = launch_find_listener(contender);
        if (taken)
            return error_set(error,
                             "another process already listens on %s, where the %s is to start",
                             address_name(taken).text, arm->name);
    }
    struct server_launch launch = {arm, contender->port, testbed->round_number,
                                   launch_cpus(testbed)};
    contender->server = server_start(&launch, error);
    return contender->server != NULL;
}

static bool launch_is_ready(struct testbed *testbed, size_t arm, struct error *why)
{
    const struct contender *contender = &testbed->contenders[arm];
    if (testbed->probe)
        return probe_ask(testbed->probe, arm, &contender->addresses, contender->port, why);
    return !contender->server || launch_find_listener(contender) ||
           error_set(why, "nothing listens on %s",
                     address_name(&contender->addresses.items[0]).text);
}

static bool launch_await(struct testbed *testbed, size_t arm, uint64_t started_ns)
{
    struct server *server = testbed->contenders[arm].server;
    uint64_t timeout_ns = testbed->scenario->ready.timeout_ns;
    struct error why;
    while (!launch_is_ready(testbed, arm, &why)) {
        uint64_t waited_ns = clock_now_ns() - started_ns;
        if (!testbed_may_go_on(testbed))
            return false;
        if (server && server_exited(server, &why))
            return testbed_condemn(testbed, arm, FATE_NOT_STARTED, why.message);
        if (waited_ns >= timeout_ns) {
            error_prefix(&why, "was not ready within %s", units_time((double)timeout_ns).text);
            return testbed_condemn(testbed, arm, server ? FATE_NOT_STARTED : FATE_UNREACHABLE,
                                   why.message);
        }
        /* This keeps the start-up time good to 2%, however long it is. */
        testbed_sleep(testbed, greatest(waited_ns / 50, POLL_MIN_NS));
    }
    return true;
}

bool launch_bring_up(struct testbed *testbed, size_t index)
{
    const struct arm *arm = &testbed->scenario->arms[index];
    struct contender *contender = &testbed->contenders[index];
    struct error error;
    if (!launch_choose_port(testbed, index, &error) ||
        (arm->start && !launch_start(testbed, index, &error)))
        return testbed_fail(testbed, &error);
    uint64_t started_ns = clock_now_ns();
    if (!launch_locate(contender, arm, &error))
        return testbed_fail(testbed, &error);
    if (!launch_await(testbed, index, started_ns))
        return false;
    contender->is_up = true;
    if (contender->server) {
        struct round_arm *record = &testbed->round->arms[index];
        record->startup_ns = (double)(clock_now_ns() - started_ns);
        struct identity *identity = &testbed->record->arms[index];
        const char *missing = identity->cpu_missing;
        launch_meter(testbed, index, &contender->addresses.items[0]);
        /* It may listen on another of its name's addresses, which connecting will show. */
        if (contender->addresses.count > 1)
            identity->cpu_missing = missing;
        record->startup_cpu_ns = meter_read_cpu_ns(contender->meter);
    }
    return true;
}

static struct meter_subject launch_subject(const struct testbed *testbed, size_t index,
                                           const struct address *address)
{
    const struct contender *contender = &testbed->contenders[index];
    return (struct meter_subject){
        .arm = &testbed->scenario->arms[index],
        .keeper = contender->server ? server_keeper(contender->server) : 0,
        .address = address_socket(address),
        .port = contender->port,
        .round = testbed->round_number,
        .cpus = launch_cpus(testbed),
        .folder = contender->server ? server_folder(contender->server) : NULL,
        .tls = &testbed->scenario->tls,
    };
}

void launch_meter(struct testbed *testbed, size_t index, const struct address *address)
{
    struct contender *contender = &testbed->contenders[index];
    struct identity *identity = &testbed->record->arms[index];
    if (contender->meter || identity->cpu_missing)
        return;
    struct meter_subject subject = launch_subject(testbed, index, address);
    subject.habits = &testbed->habits;
    subject.arm_index = index;
    struct error why;
    contender->meter = meter_open(&subject, &why);
    if (contender->meter)
        identity->cpu_source = meter_source(contender->meter);
    else
        identity->cpu_missing = arena_string(testbed->arena, why.message);
}

pid_t launch_find_serving(const struct testbed *testbed, size_t index)
{
    const struct contender *contender = &testbed->contenders[index];
    if (meter_serving(contender->meter) != 0)
        return meter_serving(contender->meter);
    /* A server whose CPU is read elsewhere, or not at all, may still be a local process. */
    struct meter_subject subject = launch_subject(testbed, index, &contender->addresses.items[0]);
    subject.arm = &(struct arm){.name = subject.arm->name};
    struct error ignored;
    struct meter *meter = meter_open(&subject, &ignored);
    pid_t serving = meter_serving(meter);
    meter_close(meter);
    return serving;
}

/* Whether something holds the address, with the arm's own processes gone. Sockets that a server
 * has served on outlive it, so after that only a listener counts. */
static bool launch_port_is_held(const struct contender *contender, bool was_contacted)
{
    const struct address *address = &contender->addresses.items[0];
    if (launch_find_listener(contender))
        return true;
    int trial = was_contacted ? -1 : socket(address->storage.ss_family, SOCK_STREAM, 0);
    if (trial < 0)
        return false;
    bool is_held =
        bind(trial, address_socket(address), address->length) != 0 && errno == EADDRINUSE;
    close(trial);
    return is_held;
}

static void launch_check_port(struct testbed *testbed, size_t index)
{
    const struct arm *arm = &testbed->scenario->arms[index];
    const struct contender *contender = &testbed->contenders[index];
    struct round_arm *record = &testbed->round->arms[index];
    bool has_exited = record->fate == FATE_NOT_STARTED || record->fate == FATE_CRASHED;
    if (has_exited && arm->url.port == 0 && !arm->unix_socket &&
        launch_port_is_held(contender, contender->is_up || testbed->probe))
        record->excuse =
            arena_format(testbed->arena, "another process took its port, %u", contender->port);
}

void launch_take_down(struct testbed *testbed, size_t index)
{
    struct contender *contender = &testbed->contenders[index];
    bool was_started = contender->server != NULL;
    meter_close(contender->meter);
    struct error how;
    if (!server_finish(contender->server, &how) && !contender->has_failed_stop) {
        contender->has_failed_stop = true;
        struct error warning;
        error_set(&warning, "the %s's `stop` command %s", testbed->scenario->arms[index].name,
                  how.message);
        testbed_warn(testbed, warning.message);
    }
    if (was_started)
        launch_check_port(testbed, index);
    *contender = (struct contender){.is_identified = contender->is_identified,
                                    .has_failed_stop = contender->has_failed_stop,
                                    .port = contender->port};
}

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/host/metering.h"
#include "driver/os/port.h"
#include "tests/unit/unit.h"

/* An arm whose name has two addresses. A child process listens on the second. */
struct setting {
    struct scenario scenario;
    struct arena arena;
    struct local_host local;
    pid_t listener;
};

static int set_up(void **state)
{
    struct setting *setting = *state = memory_allocate(1, sizeof *setting);
    setting->local = (struct local_host){.scenario = &setting->scenario,
                                         .arena = &setting->arena,
                                         .spec.stop_descriptor = -1,
                                         .round = 1};
    struct error error;
    struct local_server *own = &setting->local.servers[0];
    struct addresses second = {0};
    assert_true(port_find_free(&own->port, &error));
    assert_true(addresses_resolve(&own->addresses, "127.0.0.2", own->port, &error));
    assert_true(addresses_resolve(&second, "127.0.0.1", own->port, &error));
    own->addresses.items[own->addresses.count++] = second.items[0];

    int listening = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(listening, address_socket(&second.items[0]), second.items[0].length), 0);
    assert_int_equal(listen(listening, 1), 0);
    setting->listener = fork();
    if (setting->listener == 0)
        _exit((int)sleep(60));
    close(listening);
    return setting->listener < 0;
}

static int tear_down(void **state)
{
    struct setting *setting = *state;
    meter_close(setting->local.servers[0].meter);
    kill(setting->listener, SIGKILL);
    waitpid(setting->listener, NULL, 0);
    arena_free(&setting->arena);
    free(setting);
    return 0;
}

static void test_meter_opens_on_the_address_that_took_a_connection(void **state)
{
    struct setting *setting = *state;
    struct local_host *local = &setting->local;
    assert_true(isnan(metering_startup_cpu_ns(local, 0)));
    metering_connected(&local->base, 0, &local->servers[0].addresses.items[1]);
    assert_null(local->base.identities[0].cpu_missing);
    assert_string_equal(local->base.identities[0].cpu_source, "process_tree");
    assert_int_equal(metering_find_serving(local, 0), setting->listener);
}

static void test_only_address_without_a_listener_is_reported(void **state)
{
    struct local_host *local = &((struct setting *)*state)->local;
    local->servers[0].addresses.count = 1;
    assert_true(isnan(metering_startup_cpu_ns(local, 0)));
    assert_contains(local->base.identities[0].cpu_missing, "no process");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_meter_opens_on_the_address_that_took_a_connection,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_only_address_without_a_listener_is_reported, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

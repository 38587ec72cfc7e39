#include "tests/unit/unit.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "driver/load/load.h"
#include "scenarios/base/units.h"
#include "tests/unit/driver/load/faulty.h"

enum {
    REQUESTS = 120,
    SLICES = 3,
    RATE = 4000,
    VARIANTS = 16, /* a bit each for protocol, workers, loop, and fixed work */
};

struct trip {
    struct faulty server;
    uint32_t threads;
    struct schedule schedule;
    uint64_t timeout_ns;

    struct outcomes outcomes;
    bool was_cut_short;
};

static struct trip trip_vary(uint64_t seed, enum deed worst)
{
    bool is_fixed_work = seed & 8;
    return (struct trip){
        .server = {.seed = seed, .is_h2 = seed & 1, .worst = worst},
        .threads = seed & 2 ? 3 : 1,
        .schedule = {seed, seed & 4 ? RATE : 0, ARRIVALS_UNIFORM,
                     is_fixed_work ? NEVER : REQUESTS * NS_PER_S / RATE,
                     is_fixed_work ? REQUESTS : NEVER, .first_seq = 0},
        .timeout_ns = worst == DEED_STALL ? 30 * NS_PER_MS : 60 * NS_PER_S,
    };
}

static struct slice_outcome trip_run_slices(struct trip *trip, struct engine *load)
{
    struct slice_outcome total = {0};
    bool counts_work = trip->schedule.rate == 0 && trip->schedule.requests != NEVER;
    for (uint64_t i = 1; i <= SLICES && !trip->was_cut_short; i++) {
        uint64_t share = REQUESTS * i / SLICES;
        struct stretch stretch = {total.reached_ns, share * NS_PER_S / RATE, NEVER};
        if (counts_work)
            stretch = (struct stretch){0, NEVER, share};
        else if (i == SLICES)
            stretch.until_ns = trip->schedule.duration_ns;
        if (stretch.from_ns >= stretch.until_ns)
            continue;
        struct slice_outcome progress =
            load->ops->run_slice(load, &(struct slice){.stretch = stretch, .time_left_ns = NEVER});
        total.ok += progress.ok;
        total.ended += progress.ended;
        total.reached_ns = progress.reached_ns;
        trip->was_cut_short = progress.was_cut_short;
    }
    return total;
}

static void assert_each_ended_once(const struct trip *trip, const struct tally *tally,
                                   struct slice_outcome total)
{
    const struct outcomes *outcomes = &trip->outcomes;
    uint64_t timeouts = outcomes->errors[ERROR_TIMEOUT];
    assert_int_equal(outcomes_scheduled(outcomes), total.ended);
    assert_int_equal(outcomes->ok, total.ok);
    assert_int_equal(outcomes->body_bytes, outcomes->ok * 5);
    assert_int_equal(tally->requests[0].latency.count, outcomes->ok + timeouts);
    assert_int_equal(tally->service.count, outcomes->ok);
    assert_int_equal(tally->failure.count, outcomes_failed(outcomes) - timeouts);
    assert_true(tally->service.max_ns <= tally->requests[0].latency.max_ns);
    assert_true(tally->send_lag.max_ns < HISTOGRAM_HIGHEST_NS);
    if (!trip->was_cut_short && (trip->schedule.rate > 0 || trip->schedule.requests != NEVER))
        assert_int_equal(total.ended, REQUESTS);
}

static void trip_run(struct trip *trip)
{
    struct request request = {"get", 1, "GET", .expected_statuses[200] = true};
    struct engine_spec spec = {
        .protocol = trip->server.is_h2 ? PROTOCOL_H2C : PROTOCOL_H1,
        .connections = trip->server.dies_after ? 1 : 7,
        .streams = trip->server.is_h2 ? 4 : 1,
        .threads = trip->threads,
        .timeout_ns = trip->timeout_ns,
        .arms_at_once = 1,
        .urls = {&(struct url){.host = "127.0.0.1", .path = "/"}},
        .arm_count = 1,
        .requests = &request,
        .request_count = 1,
        .stop_descriptor = eventfd(0, 0),
    };
    struct error error;
    struct engine *load = load_create(&spec, &error);
    assert_true(load && faulty_start(&trip->server));
    struct engine_phase phase = {.port = trip->server.port, .schedule = trip->schedule};
    assert_true(addresses_resolve(&phase.addresses, "127.0.0.1", phase.port, &error));
    load->ops->prepare(load, &phase);
    struct slice_outcome total = trip_run_slices(trip, load);
    struct tally *tally = tally_create(1, 0, 0);
    load->ops->collect(load, 0, tally);
    load->ops->destroy(load);
    faulty_stop(&trip->server);
    close(spec.stop_descriptor);
    trip->outcomes = tally->requests[0].outcomes;
    assert_each_ended_once(trip, tally, total);
    free(tally);
}

static uint64_t trip_replies(const struct trip *trip)
{
    return trip->server.deeds[DEED_REPLY] + trip->server.deeds[DEED_RETIRE];
}

static void orderly_refusals_lose_nothing(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < VARIANTS; seed++) {
        struct trip trip = trip_vary(seed, DEED_RETIRE);
        trip_run(&trip);
        uint64_t refusals = trip.server.deeds[DEED_REFUSE];
        assert_int_equal(trip.outcomes.ok, trip_replies(&trip));
        assert_int_equal(outcomes_unsent(&trip.outcomes), 0);
        assert_int_equal(outcomes_failed(&trip.outcomes), trip.server.is_h2 ? 0 : refusals);
        assert_true(trip.server.is_h2 ? trip.outcomes.retries >= refusals
                                      : trip.outcomes.retries == 0);
    }
}

static void broken_connections_reconcile_with_the_server(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 2 * (uint64_t)VARIANTS; seed++) {
        struct trip trip = trip_vary(seed, DEED_GARBAGE);
        trip_run(&trip);
        const struct outcomes *outcomes = &trip.outcomes;
        const uint64_t *deeds = trip.server.deeds;
        uint64_t cuts = deeds[DEED_CLOSE] + deeds[DEED_RESET];
        assert_int_equal(outcomes_unsent(outcomes) + outcomes->errors[ERROR_TIMEOUT], 0);
        if (trip.server.is_h2) {
            /* A reset takes the other streams with it, and may overtake their replies. */
            assert_in_range(trip_replies(&trip), outcomes->ok, outcomes->ok + 3 * cuts);
            uint64_t breaks = cuts + deeds[DEED_GARBAGE];
            assert_in_range(outcomes_failed(outcomes), deeds[DEED_GARBAGE], 4 * breaks);
            assert_true(outcomes_failed(outcomes) + outcomes->retries >=
                        breaks + deeds[DEED_REFUSE]);
            assert_true(trip.server.seen <= outcomes_scheduled(outcomes) + outcomes->retries);
            continue;
        }
        assert_int_equal(outcomes->ok, trip_replies(&trip));
        assert_int_equal(outcomes->errors[ERROR_STATUS], deeds[DEED_REFUSE]);
        assert_int_equal(outcomes->errors[ERROR_PROTOCOL], deeds[DEED_GARBAGE]);
        assert_int_equal(outcomes->errors[ERROR_RESET] + outcomes->retries, cuts);
        assert_int_equal(outcomes_scheduled(outcomes) + outcomes->retries, trip.server.seen);
    }
}

/* With a short timeout a busy machine adds timeouts of its own, so these are bounds. */
static void stalls_end_as_failures(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < VARIANTS; seed++) {
        struct trip trip = trip_vary(seed, DEED_STALL);
        trip_run(&trip);
        const struct outcomes *outcomes = &trip.outcomes;
        assert_true(outcomes->ok <= trip_replies(&trip));
        uint64_t resends = trip.server.is_h2 ? outcomes->retries : 0;
        assert_true(outcomes_failed(outcomes) + resends >= trip.server.deeds[DEED_STALL]);
        assert_true(trip.server.seen <= outcomes_scheduled(outcomes) + outcomes->retries);
    }
}

static void a_dead_server_leaves_no_request_unsent(void **state)
{
    (void)state;
    struct trip trip = {.server.dies_after = 5,
                        .threads = 1,
                        .schedule = {1, RATE, ARRIVALS_UNIFORM, NEVER, 100000, .first_seq = 0},
                        .timeout_ns = 300 * NS_PER_MS};
    trip_run(&trip);
    assert_true(trip.outcomes.ok <= 5);
    assert_int_equal(trip.outcomes.unsent[FAULT_INTERRUPTED], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orderly_refusals_lose_nothing),
        cmocka_unit_test(broken_connections_reconcile_with_the_server),
        cmocka_unit_test(stalls_end_as_failures),
        cmocka_unit_test(a_dead_server_leaves_no_request_unsent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

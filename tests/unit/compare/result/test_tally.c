#include "tests/unit/unit.h"

#include <stdlib.h>

#include "compare/result/result.h"

static void workers_merge_into_a_sample(void **state)
{
    (void)state;
    struct tally *first = tally_create(2, 0, 0), *second = tally_create(2, 0, 0),
                 *empty = tally_create(2, 0, 0);
    first->counts = (struct counts){.negotiated = {.alpn = "h2", .streams = 100},
                                    .latency_floor_ns = {5, 0, 9, 0},
                                    .driver_busy_ns = 70,
                                    .driver_cpu_ns = 80};
    second->counts = (struct counts){.negotiated = {.alpn = "other", .streams = 2},
                                     .latency_floor_ns = {0, 6, 7, 0},
                                     .driver_busy_ns = 30,
                                     .driver_cpu_ns = 40};
    first->requests[0].outcomes.ok = first->statuses[200] = first->ok_statuses[200] = 3;
    second->requests[1].outcomes.errors[ERROR_STATUS] = second->statuses[503] = 2;
    second->requests[1].outcomes.unsent[FAULT_PORTS] = 1;
    strcpy(second->causes[ERROR_STATUS], "503");
    histogram_record(&second->failure, 1234);
    tally_merge(first, second);
    tally_merge(first, empty);

    struct arena arena = {0};
    struct sample sample;
    sample_pack(&sample, first, &arena);
    assert_int_equal(outcomes_scheduled(&sample.counts.outcomes), 6);
    assert_int_equal(outcomes_failed(&sample.requests[1].outcomes), 2);
    assert_string_equal(sample.counts.negotiated.alpn, "h2");
    assert_int_equal(sample.counts.negotiated.streams, 2);
    const uint64_t floors_ns[QUARTERS] = {5, 6, 7, 0};
    assert_memory_equal(sample.counts.latency_floor_ns, floors_ns, sizeof floors_ns);
    assert_int_equal(sample.counts.driver_busy_ns, 70);
    assert_int_equal(sample.counts.driver_cpu_ns, 120);
    assert_string_equal(sample.causes[ERROR_STATUS], "503");
    assert_null(sample.causes[ERROR_TLS]);
    assert_int_equal(sample.status_count, 2);
    assert_int_equal(sample.statuses[1].replies, 2);
    assert_int_equal(sample.failure.sum_ns, 1234);
    assert_true(isnan(sample.usage.cpu_ns));

    tally_clear(first);
    assert_memory_equal(first, empty, sizeof *first + 2 * sizeof *first->requests);
    arena_free(&arena);
    free(first);
    free(second);
    free(empty);
}

static void fingerprints_do_not_change_between_releases(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct pairs settings = {&(struct pair){"protocol", "h2"}, 1};
    assert_string_equal(result_fingerprint(&settings, METHOD_FOUR_LOOKS, &arena),
                        "96a16618b7c6554a9d6fa1cd01101532244c5ce6bbed902783e23bf6c767009f");
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_merge_into_a_sample),
        cmocka_unit_test(fingerprints_do_not_change_between_releases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

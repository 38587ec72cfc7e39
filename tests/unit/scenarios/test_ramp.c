#include "tests/unit/unit.h"

#include "scenarios/base/units.h"
#include "scenarios/ramp.h"

/* 100 requests, a pause, 200 requests, and 100 more on the way down. */
static const struct ramp ramp = {{{"up", 2 * NS_PER_S, 0, 100},
                                  {"pause", NS_PER_S, 0, 0},
                                  {"burst", NS_PER_S / 10, 2000, 2000},
                                  {"down", 2 * NS_PER_S, 100, 0}},
                                 4};

static void each_request_falls_in_its_stage(void **state)
{
    (void)state;
    unsigned counts[4] = {0};
    uint64_t last_ns = 0;
    for (unsigned request = 0; request < 400; request++) {
        uint64_t time_ns = ramp_time_ns(&ramp, request);
        assert_true(request == 0 || time_ns > last_ns);
        assert_near(ramp_at(&ramp, time_ns).requests, request, 1e-4);
        counts[ramp_at(&ramp, time_ns).stage]++;
        last_ns = time_ns;
    }
    assert_memory_equal(counts, ((unsigned[]){100, 0, 200, 100}), sizeof counts);
    assert_int_equal(ramp_time_ns(&ramp, 400), ramp_duration_ns(&ramp));
}

static void half_way_up_a_ramp_a_quarter_was_due(void **state)
{
    (void)state;
    assert_int_equal(ramp_time_ns(&ramp, 25), NS_PER_S);
    assert_near(ramp_at(&ramp, NS_PER_S).rate, 50, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_request_falls_in_its_stage),
        cmocka_unit_test(half_way_up_a_ramp_a_quarter_was_due),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

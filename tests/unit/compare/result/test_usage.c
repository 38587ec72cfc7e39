#include "compare/result/usage.h"
#include "tests/unit/unit.h"

static void test_nothing_is_known_at_first(void **state)
{
    (void)state;
    struct usage usage = usage_unknown();
    size_t count = 0;
    for (const struct counter *counter; (counter = usage_counter(count)); count++)
        assert_true(isnan(usage_get(&usage, counter)));
    assert_int_equal(count * sizeof(double), offsetof(struct usage, resolution_ns));
    assert_true(isnan(usage.resolution_ns) && isnan(usage.exit_marker));
}

static void test_each_kind_of_counter_has_its_difference_and_sum(void **state)
{
    (void)state;
    struct usage before = {
        .minor_faults = 10, .major_faults = 5, .memory_bytes = 900, .memory_peak_bytes = 900};
    struct usage after = {
        .minor_faults = 17, .major_faults = 4, .memory_bytes = 600, .memory_peak_bytes = 950};
    struct usage spent = usage_difference(&before, &after);
    assert_near(spent.minor_faults, 7, 0);
    assert_true(isnan(spent.major_faults));
    assert_near(spent.memory_bytes, -300, 0);
    assert_near(spent.memory_peak_bytes, 950, 0);

    usage_add(&spent, &after);
    assert_near(spent.minor_faults, 24, 0);
    assert_true(isnan(spent.major_faults));
    assert_near(spent.memory_bytes, 300, 0);
    assert_near(spent.memory_peak_bytes, 950, 0);
}

static void test_ticks_share_out_the_exact_time(void **state)
{
    (void)state;
    struct usage before = {0}, after = {.cpu_ns = 44e6, .user_ns = 30e6, .system_ns = 10e6};
    assert_near(usage_difference(&before, &after).user_ns, 33e6, 0);
    assert_near(usage_difference(&before, &after).system_ns, 11e6, 0);
    assert_true(isnan(usage_difference(&after, &after).user_ns));
}

static void test_only_an_exit_makes_a_difference_coarse(void **state)
{
    (void)state;
    struct usage before = {.resolution_ns = 2e7}, after = {.resolution_ns = 1e7};
    assert_near(usage_difference(&before, &after).resolution_ns, USAGE_RESOLUTION_MIN_NS, 0);
    after.exit_marker = 1;
    assert_near(usage_difference(&before, &after).resolution_ns, 2e7, 0);
    after.exit_marker = NAN;
    assert_near(usage_difference(&before, &after).resolution_ns, 1e7, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nothing_is_known_at_first),
        cmocka_unit_test(test_each_kind_of_counter_has_its_difference_and_sum),
        cmocka_unit_test(test_ticks_share_out_the_exact_time),
        cmocka_unit_test(test_only_an_exit_makes_a_difference_coarse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
